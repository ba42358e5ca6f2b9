apiVersion: extensions/v1beta1
kind: Ingress
metadata:
  name: a
spec:
  backend:
    serviceName: web
    servicePort: 80
  rules:
    - http:
        paths:
          - path: /
            backend:
              serviceName: web
              servicePort: {{ .Values.port }}
          - backend:
              servicePort: {{ .Values.adminPort }}
              serviceName: web
            path: /admin
---
apiVersion: networking.k8s.io/v1beta1
kind: IngressClass
metadata:
  name: a
spec:
  controller: example.com/ingress
---
apiVersion: extensions/v1beta1
kind: NetworkPolicy
metadata:
  name: a
spec:
  podSelector: {}
