apiVersion: extensions/v1beta1
kind: Deployment
metadata:
  name: a
spec:
  template:
    metadata:
      labels:
        app: a
        release: {{ .Release.Name }}
    spec:
      containers:
        - name: app
          image: example/app:1
---
apiVersion: extensions/v1beta1
kind: Deployment
metadata:
  name: b
spec:
  strategy:
    rollingUpdate:
      maxSurge: 3
  template:
    metadata:
      labels:
        app: b
        release: {{ .Release.Name }}
    spec:
      containers:
        - name: app
          image: example/app:1
---
apiVersion: extensions/v1beta1
kind: Deployment
metadata:
  name: c
spec:
  strategy:
    type: Recreate
  template:
    metadata:
      labels:
        app: c
        release: {{ .Release.Name }}
    spec:
      containers:
        - name: app
          image: example/app:1
---
apiVersion: apps/v1beta1
kind: Deployment
metadata:
  name: d
spec:
  template:
    metadata:
      labels:
        app: d
        release: {{ .Release.Name }}
    spec:
      containers:
        - name: app
          image: example/app:1
---
apiVersion: apps/v1beta2
kind: Deployment
metadata:
  name: e
spec:
  selector:
    matchLabels:
      app: e
  template:
    metadata:
      labels:
        app: e
        release: {{ .Release.Name }}
    spec:
      containers:
        - name: app
          image: example/app:1
---
apiVersion: extensions/v1beta1
kind: DaemonSet
metadata:
  name: f
spec:
  template:
    metadata:
      labels:
        app: f
        release: {{ .Release.Name }}
    spec:
      containers:
        - name: app
          image: example/app:1
---
apiVersion: apps/v1beta1
kind: StatefulSet
metadata:
  name: g
spec:
  serviceName: g
  template:
    metadata:
      labels:
        app: g
        release: {{ .Release.Name }}
    spec:
      containers:
        - name: app
          image: example/app:1
---
apiVersion: apps/v1beta2
kind: StatefulSet
metadata:
  name: h
spec:
  serviceName: h
  selector:
    matchLabels:
      app: h
  template:
    metadata:
      labels:
        app: h
        release: {{ .Release.Name }}
    spec:
      containers:
        - name: app
          image: example/app:1
---
apiVersion: extensions/v1beta1
kind: ReplicaSet
metadata:
  name: i
spec:
  template:
    metadata:
      labels:
        app: i
        release: {{ .Release.Name }}
    spec:
      containers:
        - name: app
          image: example/app:1
---
apiVersion: batch/v1beta1
kind: CronJob
metadata:
  name: j
spec:
  schedule: "@daily"
  jobTemplate:
    spec:
      template:
        spec:
          restartPolicy: Never
          containers:
            - name: app
              image: example/app:1
