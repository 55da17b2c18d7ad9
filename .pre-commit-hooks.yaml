- id: gateproof
  name: gateproof
  description: Finds heredocs that run their own prose, unguarded collectors, and exit codes taken for verdicts.
  entry: gateproof check --force-exclude
  language: node
  types_or: [shell, python, yaml, dockerfile]
  # One process reads the project file and the baseline once.
  require_serial: true
