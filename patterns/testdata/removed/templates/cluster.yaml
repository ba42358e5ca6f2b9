apiVersion: rbac.authorization.k8s.io/v1beta1
kind: Role
metadata:
  name: a
rules:
  - apiGroups: [""]
    resources: [pods]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1beta1
kind: RoleBinding
metadata:
  name: a
roleRef:
  kind: Role
  name: a
subjects:
  - kind: ServiceAccount
    name: a
---
apiVersion: scheduling.k8s.io/v1beta1
kind: PriorityClass
metadata:
  name: a
value: 10
---
apiVersion: storage.k8s.io/v1beta1
kind: StorageClass
metadata:
  name: a
provisioner: example.com/disk
---
apiVersion: apiregistration.k8s.io/v1beta1
kind: APIService
metadata:
  name: v1.metrics.example.com
spec:
  group: metrics.example.com
  version: v1
  groupPriorityMinimum: 100
  versionPriority: 100
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: ValidatingWebhookConfiguration
metadata:
  name: a
webhooks:
  - name: check.example.com
    sideEffects: None
    clientConfig:
      service:
        name: web
        namespace: default
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingWebhookConfiguration
metadata:
  name: a
webhooks:
  - name: check.example.com
    sideEffects: None
    clientConfig:
      service:
        name: web
        namespace: default
    failurePolicy: Fail
---
apiVersion: flowcontrol.apiserver.k8s.io/v1beta2
kind: PriorityLevelConfiguration
metadata:
  name: a
spec:
  type: Limited
  limited:
    assuredConcurrencyShares: 5
    limitResponse:
      type: Reject
