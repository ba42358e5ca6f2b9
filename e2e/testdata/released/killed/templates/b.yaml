apiVersion: v1
kind: ConfigMap
metadata: {name: b}
data:
  {{ toYaml .Values.a | indent 2 }}
