apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: app
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/name: app }
  policyTypes: [Ingress, Egress]
  ingress:
    # From anywhere, since an ingress controller may be a pod, a node or a load balancer. These ports ask for a token.
    - ports: [{ port: 8000 }, { port: 8001 }]
    - from: [{ podSelector: { matchLabels: { app.kubernetes.io/name: prometheus } } }]
      ports: [{ port: 8002 }]
  egress:
    - to: [{ podSelector: { matchLabels: { app.kubernetes.io/component: rookery-app } } }]
      ports: [{ port: 8000 }, { port: 8001 }]
    - to: [{ podSelector: { matchLabels: { app.kubernetes.io/name: postgres } } }]
      ports: [{ port: 5432 }]
    - to: [{ podSelector: { matchLabels: { app.kubernetes.io/name: jaeger } } }]
      ports: [{ port: 4318 }]
    # Models, webhooks, foreign agents and an OIDC provider: on the Internet, or in a namespace labelled for it.
    - to:
        - ipBlock:
            cidr: 0.0.0.0/0
            except: [10.0.0.0/8, 100.64.0.0/10, 169.254.0.0/16, 172.16.0.0/12, 192.168.0.0/16]
        - ipBlock: { cidr: '2000::/3' }
        - namespaceSelector: { matchLabels: { rookery-egress: allowed } }
