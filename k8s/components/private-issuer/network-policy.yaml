apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: private-issuer
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/component: rookery-app }
  policyTypes: [Egress]
  egress:
    - to: [{ ipBlock: { cidr: set-from-issuer-cidr } }]
      ports: [{ port: 443 }, { port: 8443 }]
