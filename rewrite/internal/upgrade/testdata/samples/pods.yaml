# The samples of one kind have one name, so that each is also upgraded to the others.
apiVersion: v1
kind: Pod
metadata:
  name: sample
  labels: {app: web}
  annotations: {note: text, container.apparmor.security.beta.kubernetes.io/app: localhost/profile1}
spec:
  serviceAccountName: account1
  activeDeadlineSeconds: 100
  nodeSelector: {pool: blue}
  imagePullSecrets: [{name: registry}]
  securityContext: {runAsUser: 1000, fsGroup: 1000}
  tolerations:
    - {key: spot, operator: Equal, value: "yes", effect: NoExecute, tolerationSeconds: 60}
    - {key: gpu, operator: Exists}
  initContainers: [{name: init, image: "busybox:1"}]
  containers:
    - name: app
      image: example.com:5000/app:1
      command: [app]
      args: [--fast, --quiet]
      ports: [{name: http, containerPort: 80}]
      env:
        - {name: PLAIN, value: text}
        - {name: NODE, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}
        - {name: CPU, valueFrom: {resourceFieldRef: {resource: limits.cpu}}}
        - {name: TOKEN, valueFrom: {secretKeyRef: {name: secret, key: token}}}
      envFrom: [{configMapRef: {name: config}}]
      resources: {limits: {cpu: 2, memory: 2Gi}, requests: {cpu: 1}}
      readinessProbe: {httpGet: {port: http}}
      livenessProbe: {grpc: {port: 90}, periodSeconds: 10}
      lifecycle: {preStop: {httpGet: {port: 80, path: /stop}}}
      securityContext: {capabilities: {drop: [ALL]}}
      volumeMounts: [{name: config, mountPath: /config}]
  volumes:
    - {name: config, configMap: {name: config}}
    - {name: scratch, emptyDir: {}}
---
apiVersion: v1
kind: Pod
metadata: {name: sample}
spec:
  hostNetwork: true
  schedulingGates: [{name: first}, {name: second}]
  nodeSelector: {pool: blue}
  affinity:
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms:
          - matchExpressions: [{key: zone, operator: In, values: [a]}, {key: disk, operator: Exists}]
      preferredDuringSchedulingIgnoredDuringExecution:
        - {weight: 5, preference: {matchExpressions: [{key: fast, operator: Exists}]}}
  containers: [{name: app, image: app, ports: [{containerPort: 80}]}]
