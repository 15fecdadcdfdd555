# Written by `rookery deploy init`, which overwrites it.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component

resources:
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

patches:
  - target: { kind: Deployment, name: 'calculator|contractor|cosine|echo|editor|expenses|math-workflow|receptionist|requester|researcher|sales-advisor|sine|tangent|tech-expert|ticket|trip|weather|writer' }
    patch: |
      - { op: add, path: /spec/template/spec/containers/0/args, value: [serve, $(APP)] }
  - target: { kind: Ingress }
    patch: |
      - op: add
        path: /spec/rules/0/http/paths/-
        value: { path: /agents/calculator, pathType: Prefix, backend: { service: { name: calculator, port: { name: http } } } }
      - op: add
        path: /spec/rules/0/http/paths/-
        value: { path: /agents/contractor, pathType: Prefix, backend: { service: { name: contractor, port: { name: http } } } }
      - op: add
        path: /spec/rules/0/http/paths/-
        value: { path: /agents/cosine, pathType: Prefix, backend: { service: { name: cosine, port: { name: http } } } }
      - op: add
        path: /spec/rules/0/http/paths/-
        value: { path: /agents/echo, pathType: Prefix, backend: { service: { name: echo, port: { name: http } } } }
      - op: add
        path: /spec/rules/0/http/paths/-
        value: { path: /agents/editor, pathType: Prefix, backend: { service: { name: editor, port: { name: http } } } }
      - op: add
        path: /spec/rules/0/http/paths/-
        value: { path: /agents/expenses, pathType: Prefix, backend: { service: { name: expenses, port: { name: http } } } }
      - op: add
        path: /spec/rules/0/http/paths/-
        value: { path: /agents/math-workflow, pathType: Prefix, backend: { service: { name: math-workflow, port: { name: http } } } }
      - op: add
        path: /spec/rules/0/http/paths/-
        value: { path: /agents/receptionist, pathType: Prefix, backend: { service: { name: receptionist, port: { name: http } } } }
      - op: add
        path: /spec/rules/0/http/paths/-
        value: { path: /agents/requester, pathType: Prefix, backend: { service: { name: requester, port: { name: http } } } }
      - op: add
        path: /spec/rules/0/http/paths/-
        value: { path: /agents/researcher, pathType: Prefix, backend: { service: { name: researcher, port: { name: http } } } }
      - op: add
        path: /spec/rules/0/http/paths/-
        value: { path: /agents/sales-advisor, pathType: Prefix, backend: { service: { name: sales-advisor, port: { name: http } } } }
      - op: add
        path: /spec/rules/0/http/paths/-
        value: { path: /agents/sine, pathType: Prefix, backend: { service: { name: sine, port: { name: http } } } }
      - op: add
        path: /spec/rules/0/http/paths/-
        value: { path: /agents/tangent, pathType: Prefix, backend: { service: { name: tangent, port: { name: http } } } }
      - op: add
        path: /spec/rules/0/http/paths/-
        value: { path: /agents/tech-expert, pathType: Prefix, backend: { service: { name: tech-expert, port: { name: http } } } }
      - op: add
        path: /spec/rules/0/http/paths/-
        value: { path: /agents/ticket, pathType: Prefix, backend: { service: { name: ticket, port: { name: http } } } }
      - op: add
        path: /spec/rules/0/http/paths/-
        value: { path: /agents/trip, pathType: Prefix, backend: { service: { name: trip, port: { name: http } } } }
      - op: add
        path: /spec/rules/0/http/paths/-
        value: { path: /agents/weather, pathType: Prefix, backend: { service: { name: weather, port: { name: http } } } }
      - op: add
        path: /spec/rules/0/http/paths/-
        value: { path: /agents/writer, pathType: Prefix, backend: { service: { name: writer, port: { name: http } } } }
