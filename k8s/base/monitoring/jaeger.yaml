# Takes OTLP over HTTP, keeps three days of it on disk, and answers Grafana's queries on port 16686.
service:
  extensions: [jaeger_storage, jaeger_query, healthcheckv2]
  pipelines:
    traces: { receivers: [otlp], processors: [batch], exporters: [jaeger_storage_exporter] }

receivers:
  otlp: { protocols: { http: { endpoint: '0.0.0.0:4318' } } }
processors:
  batch: {}
exporters:
  jaeger_storage_exporter: { trace_storage: disk }

extensions:
  healthcheckv2: { use_v2: true, http: { endpoint: '0.0.0.0:13133' } }
  jaeger_query: { storage: { traces: disk }, http: { endpoint: '0.0.0.0:16686' } }
  jaeger_storage:
    backends:
      disk:
        badger:
          # The image's only writable folder, where a volume is mounted.
          directories: { keys: /tmp/keys, values: /tmp/values }
          ephemeral: false
          ttl: { spans: 72h }
