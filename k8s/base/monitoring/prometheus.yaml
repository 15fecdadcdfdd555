global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yaml]

scrape_configs:
  # Every replica of every app, also of those that are deployed from a project of their own.
  - job_name: rookery
    kubernetes_sd_configs:
      - role: pod
        namespaces: { own_namespace: true }
        selectors: [{ role: pod, label: app.kubernetes.io/component=rookery-app }]
    relabel_configs:
      - { source_labels: [__meta_kubernetes_pod_container_port_name], regex: metrics, action: keep }
      # An evicted pod stays listed, and would look like a replica that is down.
      - { source_labels: [__meta_kubernetes_pod_phase], regex: Succeeded|Failed, action: drop }
      - { source_labels: [__meta_kubernetes_pod_label_app_kubernetes_io_name], target_label: app }
      - { source_labels: [__meta_kubernetes_pod_name], target_label: instance }
