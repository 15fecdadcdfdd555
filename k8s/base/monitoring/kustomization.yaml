# docker/services.yaml mounts the same dashboards, provisioning and rules, and Grafana's and Jaeger's settings.
resources: [workloads/prometheus.yaml, workloads/jaeger.yaml, workloads/grafana.yaml]
components: [../../components/restricted]

configMapGenerator:
  - { name: prometheus, files: [prometheus.yaml, rules/alerts.yaml] }
  - { name: jaeger, files: [jaeger.yaml] }
  - { name: grafana, envs: [grafana.env] }
  - name: grafana-dashboards
    files:
      [
        dashboards/network.json,
        dashboards/agent.json,
        dashboards/runtime.json,
        dashboards/tasks.json,
        dashboards/models.json,
      ]
  - { name: grafana-provider, files: [provisioning/dashboards/provider.yaml] }
  - { name: grafana-datasources, files: [provisioning/datasources/datasources.yaml] }
  - name: grafana-alerting
    files: [provisioning/alerting/contact-point.yaml, provisioning/alerting/forwarding.yaml]
