apiVersion: v1
kind: ConfigMap
metadata: {name: a}
data:
  {{ toYaml .Values.a | indent 2 }}
