# What the samples and their variants refer to.
{apiVersion: v1, kind: ServiceAccount, metadata: {name: default}}
---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: extra}}
---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: account1}}
---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: account2}}
---
{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: extra}, value: 5}
---
{apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: extra}, handler: extra}
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: standard, annotations: {storageclass.kubernetes.io/is-default-class: "true"}}
provisioner: example.com/disk
allowVolumeExpansion: true
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: fast}
provisioner: example.com/disk
allowVolumeExpansion: true
