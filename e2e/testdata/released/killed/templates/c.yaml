apiVersion: v1
kind: ConfigMap
metadata: {name: c}
data:
  {{ toYaml .Values.a | indent 2 }}
