- id: chartmod-fix
  name: chartmod fix
  description: Mend the Helm charts that a commit touches.
  entry: chartmod fix
  language: golang
  files: &charts (^|/)(templates/.+|values\.yaml|Chart\.yaml)$
  require_serial: true # chartmod uses every core itself, and a chart's files must go to one run

- id: chartmod-check
  name: chartmod check
  description: List the faults in the Helm charts that a commit touches.
  entry: chartmod check
  language: golang
  files: *charts
  require_serial: true
