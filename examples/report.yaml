# Check it from the repository's root: automata report check examples/report.yaml
report-header:
  bottom-line: "Automata needs Python 3.11 or later, so it cannot run on the 3.10 build image."
  decision-needed: "Upgrade the build image, or install a newer Python beside the old one?"
confidence:
  value: High
risks:
  - "Other tools on the build image were not tried with a newer Python."
evidence:
  - {source-uri: pyproject.toml, grade: E3}
  - {command: "grep requires-python pyproject.toml", exit-code: 0}
