apiVersion: 1
providers:
  - name: Rookery
    folder: Rookery
    type: file
    options:
      path: /etc/grafana/dashboards
