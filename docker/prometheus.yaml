global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yaml]

# The Compose file supplies this, with the names of its apps.
scrape_config_files: [apps.yaml]
