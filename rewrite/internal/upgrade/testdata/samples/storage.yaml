apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: sample}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: sample}
spec:
  storageClassName: fast
  volumeAttributesClassName: gold
  accessModes: [ReadWriteOnce, ReadOnlyMany]
  dataSource: {apiGroup: snapshot.storage.k8s.io, kind: VolumeSnapshot, name: backup}
  resources: {requests: {storage: 2Gi}, limits: {storage: 9Gi}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: sample}
spec:
  storageClassName: ""
  volumeName: disk
  selector: {matchLabels: {app: web}}
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 2Gi}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: sample, annotations: {volume.beta.kubernetes.io/storage-class: fast}}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: sample}
spec: {capacity: {storage: 2Gi}, accessModes: [ReadWriteOnce], hostPath: {path: /data}}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: sample}
spec:
  capacity: {storage: 2Gi}
  accessModes: [ReadWriteOnce]
  volumeAttributesClassName: gold
  csi:
    driver: disk.example.com
    volumeHandle: disk1
    controllerExpandSecretRef: {name: secret, namespace: default}
  nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: zone, operator: In, values: [a]}]}]}}
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: sample}
provisioner: example.com/disk
parameters: {type: ssd}
---
apiVersion: storage.k8s.io/v1
kind: VolumeAttributesClass
metadata: {name: sample}
driverName: disk.example.com
parameters: {iops: "500"}
---
apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata: {name: sample}
spec: {fsGroupPolicy: File}
---
apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata: {name: sample}
spec: {attachRequired: false, volumeLifecycleModes: [Persistent, Ephemeral]}
