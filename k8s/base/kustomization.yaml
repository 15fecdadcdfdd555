resources: [namespace.yaml, network-policy.yaml, ingress, orchestrator, monitoring]

configMapGenerator:
  - name: settings
    literals:
      - DATABASE_POOL_SIZE=4
      - OTEL_EXPORTER_OTLP_ENDPOINT=http://jaeger:4318
      - OTEL_TRACES_SAMPLER=parentbased_traceidratio
      - OTEL_TRACES_SAMPLER_ARG=0.1
