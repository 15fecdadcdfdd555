# Joins a deployed network with the same Deployment, Service, autoscaler, policy and Ingress as Rookery's own apps.
namespace: rookery

images:
  - name: rookery
    newName: sample-name # Where you pushed it, as in registry.example.com/sample-name.
    newTag: 0.1.0

configMapGenerator:
  - { name: app, literals: [APP=sample-name] }
  # As the network has them, with AUTH_ISSUER, AUTH_AUDIENCE and AUTH_TENANT_CLAIM if it trusts an OIDC provider.
  - name: settings
    literals:
      - PUBLIC_URL=http://rookery.localhost
      - DATABASE_POOL_SIZE=4
      - OTEL_EXPORTER_OTLP_ENDPOINT=http://jaeger:4318
      - OTEL_TRACES_SAMPLER=parentbased_traceidratio
      - OTEL_TRACES_SAMPLER_ARG=0.1

# README.md says where these two files come from. Git ignores them.
secretGenerator:
  - { name: network, envs: [network.env] }
  - { name: sample-name, envs: [app.env] }

components:
  - ../node_modules/rookery/k8s/components/app
  - ../node_modules/rookery/k8s/components/address
