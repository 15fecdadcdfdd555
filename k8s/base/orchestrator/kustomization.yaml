components: [../../components/app]
configMapGenerator: [{ name: app, literals: [APP=orchestrator, DATABASE_POOL_SIZE=6] }]

patches:
  - target: { kind: Deployment }
    patch: |
      - { op: add, path: /spec/template/spec/containers/0/args, value: [serve, $(APP)] }
  - target: { kind: HorizontalPodAutoscaler }
    patch: |
      - { op: replace, path: /spec/maxReplicas, value: 4 }
