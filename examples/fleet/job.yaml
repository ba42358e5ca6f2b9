# Four pods, each with a quarter of an organisation's repositories.
#
#   kubectl create secret generic chartmod --from-file=token=./token
#   kubectl create -f job.yaml
#
# To run it every night, make this spec the jobTemplate of a CronJob with
# concurrencyPolicy: Forbid.
apiVersion: batch/v1
kind: Job
metadata:
  name: chartmod-pr
spec:
  completionMode: Indexed
  completions: 4 # the N of --shard
  parallelism: 4
  # A shard that fails is run again, and does not stop the others.
  backoffLimitPerIndex: 1
  ttlSecondsAfterFinished: 43200
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65534
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: chartmod
          image: registry.example.com/chartmod # your build of chartmod's Dockerfile
          command: [chartmod]
          args:
            - pr
            - --forge=github
            - --org=acme
            - --shard=$(JOB_COMPLETION_INDEX)/4
            - --write-interval=4s # four shards share one token's rate limit
          env:
            - name: GITHUB_TOKEN
              valueFrom:
                secretKeyRef: {name: chartmod, key: token}
            - {name: GIT_AUTHOR_NAME, value: chartmod}
            - {name: GIT_AUTHOR_EMAIL, value: chartmod@example.com}
            - {name: GIT_COMMITTER_NAME, value: chartmod}
            - {name: GIT_COMMITTER_EMAIL, value: chartmod@example.com}
          resources:
            requests: {cpu: "1", memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: clones, mountPath: /tmp}
      volumes:
        - name: clones
          emptyDir: {}
