patches:
  - target: { kind: Deployment }
    patch: |
      - { op: add, path: /spec/template/spec/containers/0/args, value: [serve, $(APP)] }

resources:
  - orchestrator
  - calculator
  - contractor
  - cosine
  - echo
  - editor
  - expenses
  - math-workflow
  - receptionist
  - requester
  - researcher
  - sales-advisor
  - sine
  - tangent
  - tech-expert
  - ticket
  - trip
  - weather
  - writer
