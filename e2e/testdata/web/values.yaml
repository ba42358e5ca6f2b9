image: web:1.0

podLabels: {}

extraEnv: []

resources: {}

# The routes, as a JSON list
routes: ""

# rules:
#   allow: [get]
rules: ""
