apiVersion: v1
kind: Service
metadata: {name: sample}
spec:
  selector: {app: web}
  ports: [{name: http, port: 80, targetPort: http}, {name: dns, port: 53, protocol: UDP}]
---
apiVersion: v1
kind: Service
metadata: {name: sample}
spec: {clusterIP: None, selector: {app: web}, ports: [{port: 80}]}
---
apiVersion: v1
kind: Service
metadata: {name: sample}
spec:
  type: NodePort
  clusterIP: 10.0.0.5
  clusterIPs: [10.0.0.5]
  ipFamilies: [IPv4]
  sessionAffinity: ClientIP
  ports: [{port: 80, nodePort: 30005}]
---
apiVersion: v1
kind: Service
metadata: {name: sample}
spec:
  type: LoadBalancer
  clusterIP: 10.0.0.8
  loadBalancerClass: example.com/balancer
  externalTrafficPolicy: Local
  healthCheckNodePort: 30010
  ports: [{port: 80}]
---
apiVersion: v1
kind: Service
metadata: {name: sample}
spec: {type: LoadBalancer, externalTrafficPolicy: Local, ports: [{port: 80}]}
---
apiVersion: v1
kind: Service
metadata: {name: sample}
spec: {type: ExternalName, externalName: db.example.com}
---
apiVersion: v1
kind: Endpoints
metadata: {name: not-a-service} # Deleting a Service deletes the Endpoints of its name.
subsets: [{addresses: [{ip: 192.0.2.5}], ports: [{port: 80}]}]
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: {name: sample}
addressType: IPv4
endpoints: [{addresses: [192.0.2.5]}]
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: sample}
spec:
  ingressClassName: nginx
  tls: [{hosts: [example.com], secretName: tls}]
  rules:
    - host: example.com
      http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: web, port: {number: 80}}}}]}
---
apiVersion: networking.k8s.io/v1
kind: IngressClass
metadata: {name: sample}
spec: {controller: example.com/ingress, parameters: {kind: Settings, name: settings}}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: sample}
spec:
  podSelector: {matchLabels: {app: web}}
  ingress: [{from: [{podSelector: {}}], ports: [{port: 80}]}]
