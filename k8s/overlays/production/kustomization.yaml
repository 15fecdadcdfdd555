# The orchestrator and the monitoring, with no agents: projects add theirs with `rookery deploy init --join`. It has an
# external PostgreSQL, an OIDC provider, TLS and two replicas. Replace each example value, and make its own secrets:
#   rookery secrets k8s/overlays/production/secrets --database-url postgres://…
namespace: rookery

images:
  - name: rookery
    newName: registry.example.com/rookery
    newTag: 0.1.0

configMapGenerator:
  - name: settings
    behavior: merge
    literals:
      - PUBLIC_URL=https://rookery.example.com
      - AUTH_ISSUER=https://login.example.com/realms/example
      - AUTH_AUDIENCE=rookery
      # The claim that names a user's tenant, or `none` if all users share one.
      - AUTH_TENANT_CLAIM=organization

resources: [../../base, secrets]
components: [../../components/address, ../../components/external-database, ../../components/production]
