apiVersion: v1
kind: ConfigMap
metadata: {name: a}
data:
  {{- toYaml .Values.a | nindent 2 }}
