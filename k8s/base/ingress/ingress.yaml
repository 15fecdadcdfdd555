# The network's one Ingress. The component that `rookery deploy init` writes adds the paths of the apps.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: rookery
spec:
  rules:
    - host: set-from-public-url
      http:
        paths:
          # Every path that no app takes: the console, the REST API, uploads, MCP and the token endpoint.
          - path: /
            pathType: Prefix
            backend: { service: { name: orchestrator, port: { name: http } } }
