global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yaml]

scrape_configs:
  - job_name: rookery
    relabel_configs:
      - { source_labels: [__meta_dns_name], target_label: app }
    # A service's name resolves to each of its replicas.
    dns_sd_configs:
      - type: A
        port: 8002
        refresh_interval: 15s
        names:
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
