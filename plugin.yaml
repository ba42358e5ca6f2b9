# One file for Helm 3 and Helm 4, which reads it as a legacy plugin: no apiVersion.
name: chartmod
version: 0.1.0
usage: rewrite Helm charts, and prove each rewrite by rendering it
description: Finds faults in a chart's templates, mends them in place, and proves that the chart's own values render as before.
# Helm 3.17 refuses platformHooks, and then loads no other plugin either.
command: ${HELM_PLUGIN_DIR}/bin/chartmod
hooks:
  install: &build go build -C "$HELM_PLUGIN_DIR" -o bin/ ./cmd/chartmod
  update: *build
