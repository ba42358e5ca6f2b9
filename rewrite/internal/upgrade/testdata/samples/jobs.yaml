apiVersion: batch/v1
kind: Job
metadata: {name: sample}
spec:
  backoffLimit: 3
  ttlSecondsAfterFinished: 60
  template:
    metadata: {labels: {app: web}, annotations: {note: text}}
    spec:
      restartPolicy: Never
      serviceAccountName: account1
      containers:
        - name: app
          image: app:1
          ports: [{containerPort: 80}]
          resources: {limits: {memory: 2Gi}}
          startupProbe: {exec: {command: [check]}}
      volumes:
        - {name: secret, secret: {secretName: secret}}
        - {name: host, hostPath: {path: /data}}
        - {name: facts, downwardAPI: {items: [{path: name, fieldRef: {fieldPath: metadata.name}}]}}
        - {name: token, projected: {sources: [{serviceAccountToken: {path: token}}]}}
        - name: scratch
          ephemeral: {volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: sample}
spec:
  suspend: true
  completionMode: Indexed
  completions: 4
  parallelism: 3
  backoffLimitPerIndex: 2
  managedBy: example.com/queue
  successPolicy: {rules: [{succeededCount: 2}]}
  podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget}]}]}
  template:
    spec:
      restartPolicy: Never
      nodeSelector: {pool: blue}
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms: [{matchExpressions: [{key: disk, operator: Exists}]}]
        podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: zone}]}
      containers: [{name: app, image: "app:latest"}]
---
apiVersion: batch/v1
kind: Job
metadata: {name: sample}
spec:
  manualSelector: true
  selector: {matchLabels: {app: web, tier: back}}
  template:
    metadata: {labels: {app: web, tier: back}}
    spec: {restartPolicy: OnFailure, containers: [{name: app, image: "app:1"}]}
---
apiVersion: batch/v1
kind: Job
metadata: {name: sample}
spec:
  suspend: true
  template:
    metadata: {labels: {app: web}}
    spec: {restartPolicy: Never, containers: [{name: app, image: "app:1"}]}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: sample}
spec:
  schedule: 5 * * * *
  jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: app, image: "app:1"}]}}}}
