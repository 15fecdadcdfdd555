apiVersion: 1
datasources:
  - name: Metrics
    uid: rookery-metrics
    type: prometheus
    access: proxy
    url: $PROMETHEUS_URL
    isDefault: true
    jsonData:
      timeInterval: 15s
  - name: Traces
    uid: rookery-traces
    type: jaeger
    access: proxy
    url: $TRACES_URL
  - name: Database
    uid: rookery-database
    type: grafana-postgresql-datasource
    access: proxy
    url: $MONITOR_DATABASE_HOST
    user: rookery_monitor
    jsonData:
      database: $MONITOR_DATABASE_NAME
      sslmode: $MONITOR_DATABASE_SSLMODE
      tlsConfigurationMethod: file-path
      sslRootCertFile: $MONITOR_DATABASE_SSLROOTCERT
      postgresVersion: 1500
      maxOpenConns: 4
      maxIdleConns: 1
      maxIdleConnsAuto: false
    secureJsonData:
      password: $MONITOR_DATABASE_PASSWORD
