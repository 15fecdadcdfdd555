apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: prometheus-for-keda
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/name: prometheus }
  policyTypes: [Ingress]
  ingress:
    - from: [{ namespaceSelector: { matchLabels: { kubernetes.io/metadata.name: keda } } }]
      ports: [{ port: 9090 }]
