apiVersion: apiextensions.k8s.io/v1beta1
kind: CustomResourceDefinition
metadata:
  name: jars.example.com
spec:
  group: example.com
  version: v1
  names:
    kind: Jar
    plural: jars
---
apiVersion: apiextensions.k8s.io/v1beta1
kind: CustomResourceDefinition
metadata:
  name: lids.example.com
spec:
  group: example.com
  scope: Cluster
  names:
    kind: Lid
    plural: lids
  versions:
    - name: v1
      served: true
      storage: true
    - name: v2
      served: true
      storage: false
  subresources:
    status: {}
  additionalPrinterColumns:
    - name: Size
      type: integer
      JSONPath: .spec.size
  validation:
    openAPIV3Schema:
      properties:
        spec:
          type: object
          properties:
            size:
              type: integer
            thread: &thread
              properties:
                pitch:
                  minimum: 1
            innerThread: *thread
