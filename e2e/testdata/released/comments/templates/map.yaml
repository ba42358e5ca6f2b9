apiVersion: v1
kind: ConfigMap
metadata: {name: plain}
data:
{{/* chartmod:ignore nindent: meant */}}
  {{ toYaml .Values.a | indent 2 }}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: trimmed}
data:
  {{- /*chartmod:ignore nindent:meant*/}}
  {{ toYaml .Values.a | indent 2 }}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: long}
data:
  {{- /*
  chartmod:ignore nindent: a reason
  of two lines */}}
  {{ toYaml .Values.a | indent 2 }}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: row}
data:
  {{- /* chartmod:ignore nindent: meant */}}
  {{- /* chartmod:ignore indent-depth: meant too */}}
  {{ toYaml .Values.a | indent 2 }}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: trailing}
data: {{- /* chartmod:ignore nindent: meant */}}
  {{ toYaml .Values.a | indent 2 }}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: heard}
data:
  {{ toYaml .Values.a | indent 2 }}
