# One PostgreSQL server, with no standby. The production overlay leaves it out.
resources: [postgres.yaml]
components: [../components/restricted]

configMapGenerator:
  - { name: postgres, files: [postgresql.conf, roles.sql] }
