- id: spellfix
  name: lmapps spellfix
  description: Report spelling errors in prose. It never changes a file.
  entry: lmapps spellfix --check
  language: python
  types_or: [markdown, rst, tex, html, plain-text]
  require_serial: true
