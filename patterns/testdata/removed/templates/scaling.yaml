apiVersion: autoscaling/v2beta1
kind: HorizontalPodAutoscaler
metadata:
  name: a
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: a
  maxReplicas: 3
  metrics:
    - type: Resource
      resource:
        name: cpu
        targetAverageUtilization: {{ .Values.cpu }}
    - type: Resource
      resource:
        name: memory
        targetAverageValue: 1Gi
    - type: Pods
      pods:
        metricName: requests
        targetAverageValue: 10
    - type: Object
      object:
        target:
          apiVersion: v1
          kind: Service
          name: web
        metricName: hits
        targetValue: 2k
    - type: External
      external:
        metricName: queue
        metricSelector:
          matchLabels:
            queue: jobs
        targetAverageValue: 30
---
apiVersion: autoscaling/v2beta2
kind: HorizontalPodAutoscaler
metadata:
  name: b
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: a
  maxReplicas: 3
---
apiVersion: policy/v1beta1
kind: PodDisruptionBudget
metadata:
  name: a
spec:
  minAvailable: 1
  selector:
    matchLabels:
      app: a
