# The samples' network, with PostgreSQL and monitoring. Run `rookery secrets` first: see docs/operations.md.
namespace: rookery

images:
  - name: rookery
    newName: rookery # Where you pushed it, as in registry.example.com/rookery.
    newTag: 0.1.0

configMapGenerator:
  # For every app, from docs/settings.md. Secret ones go in secrets/network.env.
  - name: settings
    behavior: merge
    literals:
      - PUBLIC_URL=http://rookery.localhost

resources: [base, postgres, secrets]
components: [apps, components/address]
