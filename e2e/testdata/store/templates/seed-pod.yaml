apiVersion: v1
kind: Pod
metadata:
  name: {{ .Release.Name }}-seed
spec:
  restartPolicy: OnFailure
  containers:
    - name: seed
      image: {{ .Values.image }}
      args: [seed]
