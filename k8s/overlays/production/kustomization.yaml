# An external PostgreSQL, an OIDC provider, TLS, and two replicas of each app. Replace each example value, check
# database-egress.yaml, and make this overlay's own secrets:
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

resources: [../../base, secrets, database-egress.yaml]
components: [../../components/address]

patches:
  - target: { kind: HorizontalPodAutoscaler }
    patch: |
      - { op: replace, path: /spec/minReplicas, value: 2 }
  - target: { kind: Deployment }
    patch: |
      - { op: replace, path: /spec/template/spec/containers/0/resources/requests/cpu, value: 250m }
  - target: { kind: Ingress }
    patch: |
      - { op: add, path: /spec/tls, value: [{ secretName: rookery-tls, hosts: [set-from-public-url] }] }

replacements:
  - source: { kind: Ingress, name: orchestrator, fieldPath: spec.rules.0.host }
    targets: [{ select: { kind: Ingress }, fieldPaths: [spec.tls.0.hosts.0] }]
