{apiVersion: v1, kind: ConfigMap, metadata: {name: sample}, data: {a: text}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: sample}, immutable: true, data: {a: text}, binaryData: {b: YWI1}}
---
{apiVersion: v1, kind: Secret, metadata: {name: sample}, data: {a: YWI1}}
---
{apiVersion: v1, kind: Secret, metadata: {name: sample}, immutable: true, data: {a: YWI1}, stringData: {b: text}}
---
{apiVersion: v1, kind: Secret, metadata: {name: sample}, immutable: true, data: {b: dGV4dA==}, stringData: {a: ab5}}
---
{apiVersion: v1, kind: Secret, metadata: {name: sample}, type: kubernetes.io/basic-auth, stringData: {username: me}}
---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: sample}, imagePullSecrets: [{name: registry}]}
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: sample}
spec:
  hard: {pods: 900}
  scopes: [BestEffort, Terminating]
  scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: In, values: [unused]}]}
---
apiVersion: v1
kind: LimitRange
metadata: {name: sample}
spec: {limits: [{type: example.com/unused, max: {cpu: 9}}]}
---
{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {name: sample}, spec: {holderIdentity: me}}
---
{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: sample}, value: 1, globalDefault: false}
---
{apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: sample}, handler: runsc}
---
apiVersion: resource.k8s.io/v1
kind: DeviceClass
metadata: {name: sample}
spec: {selectors: [{cel: {expression: "true"}}]}
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaim
metadata: {name: sample}
spec: {devices: {requests: [{name: gpu, firstAvailable: [{name: large, deviceClassName: gpu.example.com}]}]}}
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata: {name: sample}
spec: {spec: {devices: {requests: [{name: gpu, exactly: {deviceClassName: gpu.example.com}}]}}}
