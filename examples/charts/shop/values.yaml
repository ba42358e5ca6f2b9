# Container image of the shop.
image: example/shop:1.0.0

# JSON-encoded list of payment providers.
providers: ""

# Extra annotations for the pods.
podAnnotations: {}

# Node labels for pod assignment.
nodeSelector: {}
