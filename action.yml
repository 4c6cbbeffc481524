name: lmapps spellfix
description: Annotate the spelling errors in a repository's prose. It never changes a file.
branding:
  icon: check
  color: green

inputs:
  paths:
    description: The files and folders to check, one a line.
    default: .
  changed-since:
    description: Report only lines changed since this commit, which must have been fetched.
    default: ""
  baseline:
    description: Report only findings that this file does not list.
    default: ""
  options:
    description: More options for spellfix, split at spaces and line ends.
    default: ""
  sarif-file:
    description: Also write the findings to this file, as SARIF.
    default: ""
  working-directory:
    description: The folder that the other inputs are relative to.
    default: .
  python-version:
    description: The Python that runs lmapps. The job's own Python is left as it is.
    default: "3.15"

# Inputs reach the scripts only as environment variables, so they can never become code.
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: ${{ inputs.python-version }}
        update-environment: false

    - id: key
      name: Name the cache
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        # hashFiles() sees only the workspace. A virtual environment cannot move, so paths count.
        "$PYTHON" -I - >>"$GITHUB_OUTPUT" <<'END'
        import hashlib, os, pathlib, platform, sys
        top = pathlib.Path(os.environ["GITHUB_ACTION_PATH"])
        files = [top / "action.yml", top / "pyproject.toml", top / "requirements.lock"]
        files += sorted(f for f in top.glob("lmapps/**/*") if "__pycache__" not in f.parts)
        system = sys.version, sys.executable, platform.libc_ver(), os.environ["RUNNER_TEMP"]
        digest = hashlib.sha256(repr(system).encode())
        for file in filter(pathlib.Path.is_file, files):
            digest.update(file.read_bytes())
        print(f"hash={digest.hexdigest()}")
        END

    - id: cache
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/lmapps-action
        key: lmapps-${{ runner.os }}-${{ runner.arch }}-${{ steps.key.outputs.hash }}

    - id: install
      name: Install lmapps
      if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        venv=$RUNNER_TEMP/lmapps-action/venv
        "$PYTHON" -I -m venv "$venv"
        PATH=$venv/bin:$venv/Scripts:$PATH
        python -I -m pip install -q -c "$GITHUB_ACTION_PATH/requirements.lock" "$GITHUB_ACTION_PATH"

    - id: check
      name: Check spelling
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        PATHS: ${{ inputs.paths }}
        CHANGED_SINCE: ${{ inputs.changed-since }}
        BASELINE: ${{ inputs.baseline }}
        OPTIONS: ${{ inputs.options }}
        SARIF_FILE: ${{ inputs.sarif-file }}
        # Runners differ in their processors, and one compilation must serve them all.
        NUMBA_CPU_NAME: generic
      run: |
        home=$RUNNER_TEMP/lmapps-action
        PATH=$home/venv/bin:$home/venv/Scripts:$PATH
        export NUMBA_CACHE_DIR=$home/compiled XDG_CACHE_HOME=$home/cache

        read -r -d '' -a options <<<"$OPTIONS" || true
        if [ -n "$CHANGED_SINCE" ]; then options+=("--changed-since=$CHANGED_SINCE"); fi
        if [ -n "$BASELINE" ]; then options+=("--baseline=$BASELINE"); fi
        paths=()
        while read -r path; do
          if [ -n "$path" ]; then paths+=("$path"); fi
        done <<<"$PATHS"
        check() {
          python -I -m lmapps spellfix --check --format "$1" "${options[@]}" -- "${paths[@]:-.}"
        }

        status=0
        check github || status=$?
        if [ -n "$SARIF_FILE" ] && [ "$status" -le 1 ]; then
          check sarif >"$RUNNER_TEMP/lmapps.sarif" || [ $? -eq 1 ]
          mv -- "$RUNNER_TEMP/lmapps.sarif" "$SARIF_FILE"
        fi
        exit "$status"

    # The whole actions/cache saves only after a job that passed, and typos fail this one.
    - if: ${{ !cancelled() && steps.install.outcome == 'success' }}
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/lmapps-action
        key: ${{ steps.cache.outputs.cache-primary-key }}
