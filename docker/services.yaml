# What the services of a Compose file from `rookery deploy init` extend. That file adds the secrets and the apps.
x-service: &service
  restart: unless-stopped
  security_opt: [no-new-privileges:true]
  logging: { driver: local }

x-healthcheck: &healthcheck { interval: 10s, timeout: 5s, retries: 6, start_period: 3m }

# Docker Desktop has this name for the host. On Linux it must be asked for.
x-hosts: &hosts ['host.docker.internal:host-gateway']

services:
  app:
    <<: *service
    # The orchestrator's service builds the image. In a registry, its name would be a stranger's.
    pull_policy: never
    # Each replica tells its peers its own address.
    entrypoint: [sh, -c, 'INTERNAL_URL=http://$$(hostname -i):8000 exec rookery serve "$$0"']
    environment:
      PUBLIC_URL: http://127.0.0.1:${ROOKERY_PORT:-8000}
      AUTH_TOKEN_URL: http://127.0.0.1:${ROOKERY_PORT:-8000}/oauth/token
      ORCHESTRATOR_URL: http://orchestrator:8000
      OTEL_EXPORTER_OTLP_ENDPOINT: http://jaeger:4318
    extra_hosts: *hosts
    healthcheck:
      <<: *healthcheck
      test: [CMD, node, -e, "fetch('http://127.0.0.1:8002/health/ready').then(({ ok }) => process.exit(ok ? 0 : 1))"]
    # Longer than DRAIN_TIMEOUT.
    stop_grace_period: 330s
    init: true
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]

  gateway:
    <<: *service
    image: nginx:1.30.4-alpine
    ports: ['127.0.0.1:${ROOKERY_PORT:-8000}:8080']
    volumes: [./gateway.conf:/etc/nginx/conf.d/default.conf:ro]
    healthcheck:
      <<: *healthcheck
      test: [CMD, wget, -qO-, 'http://127.0.0.1:8080/health/ready']

  postgres:
    <<: *service
    image: postgres:18.6-trixie
    command: [-c, config_file=/etc/rookery/postgresql.conf]
    volumes:
      - postgres:/var/lib/postgresql
      - ../k8s/postgres/postgresql.conf:/etc/rookery/postgresql.conf:ro
      - ../k8s/postgres/roles.sql:/docker-entrypoint-initdb.d/roles.sql:ro
    shm_size: 256m
    stop_grace_period: 2m
    healthcheck:
      <<: *healthcheck
      test: [CMD, pg_isready, --host=127.0.0.1, --username=postgres]

  prometheus:
    <<: *service
    image: prom/prometheus:v3.13.2
    ports: ['127.0.0.1:9090:9090']
    volumes:
      - prometheus:/prometheus
      - ./prometheus.yaml:/etc/prometheus/prometheus.yml:ro
      - ../k8s/base/monitoring/rules/alerts.yaml:/etc/prometheus/alerts.yaml:ro
    healthcheck:
      <<: *healthcheck
      test: [CMD, wget, -qO-, 'http://127.0.0.1:9090/-/ready']

  jaeger:
    <<: *service
    image: cr.jaegertracing.io/jaegertracing/jaeger:2.19.0
    command: [--config=/etc/jaeger/jaeger.yaml]
    ports: ['127.0.0.1:16686:16686']
    volumes:
      - jaeger:/tmp
      - ../k8s/base/monitoring/jaeger.yaml:/etc/jaeger/jaeger.yaml:ro
    healthcheck:
      <<: *healthcheck
      test: [CMD, wget, -qO-, 'http://127.0.0.1:13133/status']

  grafana:
    <<: *service
    image: grafana/grafana:12.4.2
    ports: ['127.0.0.1:3000:3000']
    env_file: [../k8s/base/monitoring/grafana.env]
    extra_hosts: *hosts
    volumes:
      - grafana:/var/lib/grafana
      - ../k8s/base/monitoring/dashboards:/etc/grafana/dashboards:ro
      - ../k8s/base/monitoring/provisioning:/etc/grafana/provisioning:ro
    healthcheck:
      <<: *healthcheck
      test: [CMD, wget, -qO-, 'http://127.0.0.1:3000/api/health']
