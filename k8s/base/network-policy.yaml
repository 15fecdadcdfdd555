# Nothing enters or leaves a pod but DNS, until the policy beside its workload allows more.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: only-dns
spec:
  podSelector: {}
  policyTypes: [Ingress, Egress]
  egress:
    # To any address, because a node-local cache is no pod that a selector could name.
    - ports: [{ port: 53, protocol: UDP }, { port: 53, protocol: TCP }]
