- id: spellfix
  name: lmapps spellfix
  description: Report spelling errors in prose. It never changes a file.
  entry: lmapps spellfix --check --only-prose
  language: python
  # By name, since pre-commit has no type for .asc or .Rmd files.
  files: (?i)\.(te?xt|md|markdown|mkdn?|mdo?wn|myst|mdx|qmd|rmd|rmarkdown|ipynb|re?st|adoc|asciidoc|asc|tex|latex|ltx|x?html|htm|hocr|alto)$|(^|/)(README|CHANGELOG|CHANGES|CONTRIBUTING|HISTORY|NEWS|FAQ)$
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0
  require_serial: true
- id: spellfix-comments
  name: lmapps spellfix (comments)
  description: Report spelling errors in comments and docstrings. It never changes a file.
  entry: lmapps spellfix --check --only-prose --comments
  language: python
  types_or: [
    c, c#, c++, clojure, cmake, crystal, css, cuda, cython, dart, dockerfile, elixir, elm,
    erlang, f#, fish, fortran, go, graphql, groovy, haskell, java, javascript, jsx, julia,
    kotlin, less, lua, makefile, meson, nim, nix, objective-c, ocaml, perl, php, powershell,
    proto, pyi, python, r, ruby, rust, scala, scheme, scss, shell, solidity, sql, swift,
    terraform, toml, ts, tsx, yaml, zig
  ]
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0
  require_serial: true
- id: spellfix-commit-msg
  name: lmapps spellfix (commit message)
  description: Report spelling errors in a commit message. It never changes the message.
  entry: lmapps spellfix --check --markup commit
  language: python
  stages: [commit-msg]
  minimum_pre_commit_version: 3.2.0
