# The whole network on one machine. Run `rookery secrets` first: see docs/operations.md.
name: rookery

x-service: &service
  restart: unless-stopped
  security_opt: [no-new-privileges:true]
  logging: { driver: local }

x-healthcheck: &healthcheck { interval: 10s, timeout: 5s, retries: 6, start_period: 3m }

# Optional settings for every app, such as a model's, go in docker/settings.env.
x-settings: &settings { path: docker/settings.env, required: false }
x-network: &network k8s/secrets/network.env

x-app: &app
  <<: *service
  image: rookery
  # The orchestrator's service builds it. In a registry, that name would be a stranger's.
  pull_policy: never
  # Each replica tells its peers its own address.
  entrypoint: [sh, -c, 'INTERNAL_URL=http://$$(hostname -i):8000 exec rookery serve "$$0"']
  environment:
    PUBLIC_URL: http://127.0.0.1:${ROOKERY_PORT:-8000}
    AUTH_TOKEN_URL: http://127.0.0.1:${ROOKERY_PORT:-8000}/oauth/token
    ORCHESTRATOR_URL: http://orchestrator:8000
    OTEL_EXPORTER_OTLP_ENDPOINT: http://jaeger:4318
  depends_on:
    postgres: { condition: service_healthy }
    orchestrator: { condition: service_started }
  healthcheck:
    <<: *healthcheck
    test: [CMD, node, -e, "fetch('http://127.0.0.1:8002/health/ready').then(({ ok }) => process.exit(ok ? 0 : 1))"]
  # Longer than DRAIN_TIMEOUT.
  stop_grace_period: 330s
  init: true
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]

volumes: { postgres: {}, prometheus: {}, jaeger: {}, grafana: {} }

services:
  gateway:
    <<: *service
    image: nginx:1.30.4-alpine
    ports: ['127.0.0.1:${ROOKERY_PORT:-8000}:8080']
    volumes: [./docker/gateway.conf:/etc/nginx/conf.d/default.conf:ro]
    depends_on:
      orchestrator: { condition: service_healthy }
    healthcheck:
      <<: *healthcheck
      test: [CMD, wget, -qO-, 'http://127.0.0.1:8080/health/ready']

  postgres:
    <<: *service
    image: postgres:18.6-trixie
    command: [-c, config_file=/etc/rookery/postgresql.conf]
    env_file: [k8s/secrets/postgres.env]
    volumes:
      - postgres:/var/lib/postgresql
      - ./k8s/postgres/postgresql.conf:/etc/rookery/postgresql.conf:ro
      - ./k8s/postgres/roles.sql:/docker-entrypoint-initdb.d/roles.sql:ro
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
      - ./docker/prometheus.yaml:/etc/prometheus/prometheus.yml:ro
      - ./k8s/base/monitoring/rules/alerts.yaml:/etc/prometheus/alerts.yaml:ro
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
      - ./k8s/base/monitoring/jaeger.yaml:/etc/jaeger/jaeger.yaml:ro
    healthcheck:
      <<: *healthcheck
      test: [CMD, wget, -qO-, 'http://127.0.0.1:13133/status']

  grafana:
    <<: *service
    image: grafana/grafana:12.4.2
    ports: ['127.0.0.1:3000:3000']
    env_file: [k8s/base/monitoring/grafana.env, k8s/secrets/grafana.env]
    volumes:
      - grafana:/var/lib/grafana
      - ./k8s/base/monitoring/dashboards:/etc/grafana/dashboards:ro
      - ./k8s/base/monitoring/provisioning:/etc/grafana/provisioning:ro
    healthcheck:
      <<: *healthcheck
      test: [CMD, wget, -qO-, 'http://127.0.0.1:3000/api/health']

  orchestrator:
    <<: *app
    build: .
    pull_policy: build
    command: orchestrator
    env_file: [*settings, *network, k8s/secrets/apps/orchestrator.env]
    depends_on:
      postgres: { condition: service_healthy }

  # `rookery new` adds an agent at the end.
  calculator: { <<: *app, command: calculator, env_file: [*settings, *network, k8s/secrets/apps/calculator.env] }
  contractor: { <<: *app, command: contractor, env_file: [*settings, *network, k8s/secrets/apps/contractor.env] }
  cosine: { <<: *app, command: cosine, env_file: [*settings, *network, k8s/secrets/apps/cosine.env] }
  echo: { <<: *app, command: echo, env_file: [*settings, *network, k8s/secrets/apps/echo.env] }
  editor: { <<: *app, command: editor, env_file: [*settings, *network, k8s/secrets/apps/editor.env] }
  expenses: { <<: *app, command: expenses, env_file: [*settings, *network, k8s/secrets/apps/expenses.env] }
  math-workflow:
    { <<: *app, command: math-workflow, env_file: [*settings, *network, k8s/secrets/apps/math-workflow.env] }
  receptionist: { <<: *app, command: receptionist, env_file: [*settings, *network, k8s/secrets/apps/receptionist.env] }
  requester: { <<: *app, command: requester, env_file: [*settings, *network, k8s/secrets/apps/requester.env] }
  researcher: { <<: *app, command: researcher, env_file: [*settings, *network, k8s/secrets/apps/researcher.env] }
  sales-advisor:
    { <<: *app, command: sales-advisor, env_file: [*settings, *network, k8s/secrets/apps/sales-advisor.env] }
  sine: { <<: *app, command: sine, env_file: [*settings, *network, k8s/secrets/apps/sine.env] }
  tangent: { <<: *app, command: tangent, env_file: [*settings, *network, k8s/secrets/apps/tangent.env] }
  tech-expert: { <<: *app, command: tech-expert, env_file: [*settings, *network, k8s/secrets/apps/tech-expert.env] }
  ticket: { <<: *app, command: ticket, env_file: [*settings, *network, k8s/secrets/apps/ticket.env] }
  trip: { <<: *app, command: trip, env_file: [*settings, *network, k8s/secrets/apps/trip.env] }
  weather: { <<: *app, command: weather, env_file: [*settings, *network, k8s/secrets/apps/weather.env] }
  writer: { <<: *app, command: writer, env_file: [*settings, *network, k8s/secrets/apps/writer.env] }
