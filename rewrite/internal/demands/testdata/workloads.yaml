apiVersion: apps/v1
kind: Deployment
metadata: {name: sample}
spec:
  strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 1}}
  selector:
    matchLabels: {app: web}
    matchExpressions:
      - {key: tier, operator: In, values: [back]}
      - {key: track, operator: NotIn, values: [other]}
      - {key: owner, operator: Exists}
      - {key: canary, operator: DoesNotExist}
  template:
    metadata: {labels: {app: web, tier: back, track: stable, owner: me}}
    spec:
      restartPolicy: Always
      dnsPolicy: None
      dnsConfig: {nameservers: [192.0.2.1]}
      preemptionPolicy: PreemptLowerPriority
      hostAliases: [{ip: 192.0.2.2, hostnames: [db]}]
      securityContext:
        fsGroupChangePolicy: Always
        seccompProfile: {type: RuntimeDefault}
        appArmorProfile: {type: RuntimeDefault}
      tolerations: [{key: spot, operator: Exists, effect: NoSchedule}]
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: zone
          whenUnsatisfiable: DoNotSchedule
          labelSelector: {matchExpressions: [{key: app, operator: In, values: [web]}]}
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms: [{matchExpressions: [{key: zone, operator: In, values: [a]}]}]
          preferredDuringSchedulingIgnoredDuringExecution:
            - {weight: 5, preference: {matchExpressions: [{key: fast, operator: Exists}]}}
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 5
              podAffinityTerm: {topologyKey: zone, labelSelector: {matchExpressions: [{key: app, operator: Exists}]}}
      initContainers: [{name: other, image: "init:1", volumeMounts: [{name: scratch, mountPath: /tmp}]}]
      containers:
        - name: app
          image: app:1
          imagePullPolicy: Always
          terminationMessagePolicy: File
          ports: [{name: http, containerPort: 80, protocol: TCP}, {containerPort: 81}]
          env:
            - {name: PLAIN, value: text}
            - {name: NODE, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}
            - {name: CPU, valueFrom: {resourceFieldRef: {resource: limits.cpu}}}
            - {name: TOKEN, valueFrom: {secretKeyRef: {name: secret, key: token, optional: true}}}
            - {name: MODE, valueFrom: {configMapKeyRef: {name: config, key: mode}}}
          envFrom: [{configMapRef: {name: config}}, {secretRef: {name: secret}}]
          readinessProbe: {httpGet: {port: http, scheme: HTTP, httpHeaders: [{name: Host, value: web}]}}
          livenessProbe: {grpc: {port: 90}, periodSeconds: 10}
          startupProbe: {tcpSocket: {port: 80}}
          lifecycle: {postStart: {exec: {command: [start]}}, preStop: {sleep: {seconds: 5}}}
          volumeDevices: [{name: data, devicePath: /dev/data}]
          volumeMounts:
            - {name: config, mountPath: /config, subPath: app, mountPropagation: None}
            - {name: scratch, mountPath: /tmp, subPathExpr: $(NODE)}
      volumes:
        - {name: config, configMap: {name: config, items: [{key: mode, path: mode}]}}
        - {name: scratch, emptyDir: {}}
        - {name: secret, secret: {secretName: secret, optional: true}}
        - {name: data, persistentVolumeClaim: {claimName: data}}
        - {name: host, hostPath: {path: /data, type: Directory}}
        - {name: share, nfs: {server: files, path: /share}}
        - {name: store, csi: {driver: store.example.com}}
        - {name: facts, downwardAPI: {items: [{path: name, fieldRef: {fieldPath: metadata.name}}]}}
        - name: all
          projected: {sources: [{serviceAccountToken: {path: token}}, {secret: {name: a}}, {configMap: {name: b}}]}
        - name: cache
          ephemeral:
            volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}}
status: {conditions: [{type: Available, status: "True"}]}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: sample}
spec:
  serviceName: web
  podManagementPolicy: Parallel
  updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 1}}
  persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete, whenScaled: Retain}
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      restartPolicy: Always
      containers:
        - name: app
          image: app:1
          imagePullPolicy: Always
          readinessProbe: {exec: {command: [check]}}
          volumeMounts: [{name: data, mountPath: /data}, {name: scratch, mountPath: /tmp}]
      volumes:
        - {name: logs, persistentVolumeClaim: {claimName: replaced}}
        - {name: scratch, emptyDir: {}}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec: {accessModes: [ReadWriteOnce], volumeMode: Filesystem, resources: {requests: {storage: 2Gi}}}
    - metadata: {name: logs}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: sample}
spec:
  updateStrategy: {type: RollingUpdate, rollingUpdate: {maxUnavailable: 1}}
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: app, image: "app:1"}]}
---
apiVersion: apps/v1
kind: ReplicaSet
metadata: {name: sample}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: app, image: "app:1"}]}
---
apiVersion: v1
kind: ReplicationController
metadata: {name: sample}
spec:
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: app, image: "app:1"}]}
---
apiVersion: v1
kind: Pod
metadata: {generateName: sample-}
spec:
  restartPolicy: Never
  containers: [{name: app, image: "app:1", volumeMounts: [{name: scratch, mountPath: /tmp}]}]
  volumes: [{name: scratch}]
---
apiVersion: batch/v1
kind: Job
metadata: {name: sample}
spec:
  completionMode: NonIndexed
  manualSelector: true
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {restartPolicy: Never, containers: [{name: app, image: "app:1"}]}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: sample}
spec:
  schedule: 5 * * * *
  concurrencyPolicy: Forbid
  jobTemplate: {spec: {template: {spec: {restartPolicy: OnFailure, containers: [{name: app, image: "app:1"}]}}}}
---
apiVersion: autoscaling/v1
kind: HorizontalPodAutoscaler
metadata: {name: sample}
spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, maxReplicas: 9}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: sample}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  maxReplicas: 9
  metrics:
    - {type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 80}}}
    - {type: Pods, pods: {metric: {name: load}, target: {type: AverageValue, averageValue: 5}}}
    - {type: External, external: {metric: {name: queue}, target: {type: Value, value: 5}}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: sample}
spec: {minAvailable: 1, selector: {matchExpressions: [{key: app, operator: In, values: [web]}]}}
---
{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: sample}, spec: {maxUnavailable: 0}}
