# Copy this to .github/workflows/, and let the second `uses` name your copy of lmapps.
name: Spelling
on: pull_request
permissions:
  contents: read
  security-events: write
jobs:
  spelling:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
      - uses: ./
        with:
          paths: |
            README.md
            docs
          changed-since: origin/${{ github.base_ref }}
          sarif-file: spelling.sarif
      - if: ${{ !cancelled() && hashFiles('spelling.sarif') != '' }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: spelling.sarif
