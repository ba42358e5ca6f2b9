apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
data:
  ROUTES: "{{ .Values.routes }}"
  rules.yaml: |
    {{- .Values.rules | nindent 4 }}
  mode: strict
