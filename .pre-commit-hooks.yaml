# Both hooks run the floatproof that is on the PATH. docs/installing.md says how to get it.

- id: floatproof
  name: floatproof
  description: Checks the changed sources for floating-point exceptions.
  entry: floatproof check
  language: system
  files: \.(c|cc|cpp|cxx|[fF](90|95|03|08)?)$
  require_serial: true

- id: floatproof-project
  name: floatproof
  description: Checks the project of floatproof.toml, or of `args`, when any of its code changes.
  entry: floatproof check
  language: system
  files: (\.(c|cc|cpp|cxx|h|hh|hpp|hxx|[fF](90|95|03|08)?|rs)|(^|/)floatproof\.toml)$
  pass_filenames: false
