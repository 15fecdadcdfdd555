resources: [ingress.yaml]
