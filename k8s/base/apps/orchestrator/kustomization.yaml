components: [../../../components/app]
configMapGenerator: [{ name: app, literals: [APP=orchestrator, DATABASE_POOL_SIZE=6] }]

patches:
  # It takes every path that no agent does: the console, the REST API, MCP and the token endpoint.
  - target: { kind: Ingress }
    patch: |
      - { op: replace, path: /spec/rules/0/http/paths/0/path, value: / }
  - target: { kind: HorizontalPodAutoscaler }
    patch: |
      - { op: replace, path: /spec/maxReplicas, value: 4 }
