apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {plural: widgets, kind: Widget}
  versions:
    - {name: v1beta1, served: false, storage: false, schema: {openAPIV3Schema: {type: object}}}
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            metadata: {type: object}
            spec:
              type: object
              properties:
                name: {type: string}
                count: {type: integer}
                ratio: {type: number}
                paused: {type: boolean}
                note: {type: string, nullable: true}
                port: {x-kubernetes-int-or-string: true, anyOf: [{type: integer}, {type: string}]}
                empty: {type: object}
                labels: {type: object, additionalProperties: {type: string}}
                loose: {type: object, additionalProperties: true}
                pools: {type: object, additionalProperties: {type: object, properties: {size: {type: integer}}}}
                args: {type: array, items: {type: string}}
                gaps: {type: array, items: {type: string, nullable: true}}
                modes: {type: array, items: {type: string, default: fast}}
                ports: {type: array, items: {x-kubernetes-int-or-string: true}}
                rules: {type: array, items: {type: object, properties: {host: {type: string}}}}
                anything: {x-kubernetes-preserve-unknown-fields: true}
                anyItems: {type: array, items: {x-kubernetes-preserve-unknown-fields: true}}
                keptItems:
                  type: array
                  x-kubernetes-preserve-unknown-fields: true
                  items: {type: object, properties: {host: {type: string}}}
                config:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    strict: {type: object, properties: {level: {type: integer}}}
                template:
                  type: object
                  x-kubernetes-embedded-resource: true
                  properties:
                    data: {type: object, additionalProperties: {type: string}}
---
apiVersion: example.com/v1
kind: Widget
metadata: {name: sample, labels: {app: web}}
spec:
  name: web
  count: 1
  ratio: 0.5
  paused: false
  note: text
  port: http
  empty: {}
  labels: {app: web}
  loose: {a: text}
  pools: {blue: {size: 1}}
  args: [--fast]
  gaps: [a]
  modes: [slow]
  ports: [80]
  rules: [{host: web}]
  anything: {a: {b: c}}
  anyItems: [{a: b}]
  keptItems: [{host: web}]
  config: {free: {a: b}, strict: {level: 1}}
  template: {apiVersion: v1, kind: ConfigMap, metadata: {name: inner}, data: {a: text}}
