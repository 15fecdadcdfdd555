# Written by `rookery deploy init`, which overwrites it.
# Your changes go in docker-compose.override.yml.
name: rookery
volumes:
  postgres: {}
  prometheus: {}
  jaeger: {}
  grafana: {}
services:
  gateway:
    extends:
      file: docker/services.yaml
      service: gateway
    configs:
      - source: routes
        target: /etc/nginx/routes.map
    depends_on:
      orchestrator:
        condition: service_healthy
  postgres:
    extends:
      file: docker/services.yaml
      service: postgres
    env_file:
      - ./k8s/secrets/postgres.env
  prometheus:
    extends:
      file: docker/services.yaml
      service: prometheus
    configs:
      - source: targets
        target: /etc/prometheus/apps.yaml
  jaeger:
    extends:
      file: docker/services.yaml
      service: jaeger
  grafana:
    extends:
      file: docker/services.yaml
      service: grafana
    env_file:
      - ./k8s/secrets/grafana.env
    volumes:
      - ./k8s/secrets/database-ca:/etc/rookery/database-ca:ro
  orchestrator:
    extends:
      file: docker/services.yaml
      service: app
    image: rookery
    command: orchestrator
    env_file:
      - path: docker/settings.env
        required: false
      - ./k8s/secrets/network.env
      - ./k8s/secrets/apps/orchestrator.env
    volumes:
      - ./k8s/secrets/database-ca:/etc/rookery/database-ca:ro
    depends_on:
      postgres:
        condition: service_healthy
    build: .
    pull_policy: build
  calculator:
    extends:
      file: docker/services.yaml
      service: app
    image: rookery
    command: calculator
    env_file:
      - path: docker/settings.env
        required: false
      - ./k8s/secrets/network.env
      - ./k8s/secrets/apps/calculator.env
    volumes:
      - ./k8s/secrets/database-ca:/etc/rookery/database-ca:ro
    depends_on:
      postgres:
        condition: service_healthy
      orchestrator:
        condition: service_started
  contractor:
    extends:
      file: docker/services.yaml
      service: app
    image: rookery
    command: contractor
    env_file:
      - path: docker/settings.env
        required: false
      - ./k8s/secrets/network.env
      - ./k8s/secrets/apps/contractor.env
    volumes:
      - ./k8s/secrets/database-ca:/etc/rookery/database-ca:ro
    depends_on:
      postgres:
        condition: service_healthy
      orchestrator:
        condition: service_started
  cosine:
    extends:
      file: docker/services.yaml
      service: app
    image: rookery
    command: cosine
    env_file:
      - path: docker/settings.env
        required: false
      - ./k8s/secrets/network.env
      - ./k8s/secrets/apps/cosine.env
    volumes:
      - ./k8s/secrets/database-ca:/etc/rookery/database-ca:ro
    depends_on:
      postgres:
        condition: service_healthy
      orchestrator:
        condition: service_started
  echo:
    extends:
      file: docker/services.yaml
      service: app
    image: rookery
    command: echo
    env_file:
      - path: docker/settings.env
        required: false
      - ./k8s/secrets/network.env
      - ./k8s/secrets/apps/echo.env
    volumes:
      - ./k8s/secrets/database-ca:/etc/rookery/database-ca:ro
    depends_on:
      postgres:
        condition: service_healthy
      orchestrator:
        condition: service_started
  editor:
    extends:
      file: docker/services.yaml
      service: app
    image: rookery
    command: editor
    env_file:
      - path: docker/settings.env
        required: false
      - ./k8s/secrets/network.env
      - ./k8s/secrets/apps/editor.env
    volumes:
      - ./k8s/secrets/database-ca:/etc/rookery/database-ca:ro
    depends_on:
      postgres:
        condition: service_healthy
      orchestrator:
        condition: service_started
  expenses:
    extends:
      file: docker/services.yaml
      service: app
    image: rookery
    command: expenses
    env_file:
      - path: docker/settings.env
        required: false
      - ./k8s/secrets/network.env
      - ./k8s/secrets/apps/expenses.env
    volumes:
      - ./k8s/secrets/database-ca:/etc/rookery/database-ca:ro
    depends_on:
      postgres:
        condition: service_healthy
      orchestrator:
        condition: service_started
  math-workflow:
    extends:
      file: docker/services.yaml
      service: app
    image: rookery
    command: math-workflow
    env_file:
      - path: docker/settings.env
        required: false
      - ./k8s/secrets/network.env
      - ./k8s/secrets/apps/math-workflow.env
    volumes:
      - ./k8s/secrets/database-ca:/etc/rookery/database-ca:ro
    depends_on:
      postgres:
        condition: service_healthy
      orchestrator:
        condition: service_started
  receptionist:
    extends:
      file: docker/services.yaml
      service: app
    image: rookery
    command: receptionist
    env_file:
      - path: docker/settings.env
        required: false
      - ./k8s/secrets/network.env
      - ./k8s/secrets/apps/receptionist.env
    volumes:
      - ./k8s/secrets/database-ca:/etc/rookery/database-ca:ro
    depends_on:
      postgres:
        condition: service_healthy
      orchestrator:
        condition: service_started
  requester:
    extends:
      file: docker/services.yaml
      service: app
    image: rookery
    command: requester
    env_file:
      - path: docker/settings.env
        required: false
      - ./k8s/secrets/network.env
      - ./k8s/secrets/apps/requester.env
    volumes:
      - ./k8s/secrets/database-ca:/etc/rookery/database-ca:ro
    depends_on:
      postgres:
        condition: service_healthy
      orchestrator:
        condition: service_started
  researcher:
    extends:
      file: docker/services.yaml
      service: app
    image: rookery
    command: researcher
    env_file:
      - path: docker/settings.env
        required: false
      - ./k8s/secrets/network.env
      - ./k8s/secrets/apps/researcher.env
    volumes:
      - ./k8s/secrets/database-ca:/etc/rookery/database-ca:ro
    depends_on:
      postgres:
        condition: service_healthy
      orchestrator:
        condition: service_started
  sales-advisor:
    extends:
      file: docker/services.yaml
      service: app
    image: rookery
    command: sales-advisor
    env_file:
      - path: docker/settings.env
        required: false
      - ./k8s/secrets/network.env
      - ./k8s/secrets/apps/sales-advisor.env
    volumes:
      - ./k8s/secrets/database-ca:/etc/rookery/database-ca:ro
    depends_on:
      postgres:
        condition: service_healthy
      orchestrator:
        condition: service_started
  sine:
    extends:
      file: docker/services.yaml
      service: app
    image: rookery
    command: sine
    env_file:
      - path: docker/settings.env
        required: false
      - ./k8s/secrets/network.env
      - ./k8s/secrets/apps/sine.env
    volumes:
      - ./k8s/secrets/database-ca:/etc/rookery/database-ca:ro
    depends_on:
      postgres:
        condition: service_healthy
      orchestrator:
        condition: service_started
  tangent:
    extends:
      file: docker/services.yaml
      service: app
    image: rookery
    command: tangent
    env_file:
      - path: docker/settings.env
        required: false
      - ./k8s/secrets/network.env
      - ./k8s/secrets/apps/tangent.env
    volumes:
      - ./k8s/secrets/database-ca:/etc/rookery/database-ca:ro
    depends_on:
      postgres:
        condition: service_healthy
      orchestrator:
        condition: service_started
  tech-expert:
    extends:
      file: docker/services.yaml
      service: app
    image: rookery
    command: tech-expert
    env_file:
      - path: docker/settings.env
        required: false
      - ./k8s/secrets/network.env
      - ./k8s/secrets/apps/tech-expert.env
    volumes:
      - ./k8s/secrets/database-ca:/etc/rookery/database-ca:ro
    depends_on:
      postgres:
        condition: service_healthy
      orchestrator:
        condition: service_started
  ticket:
    extends:
      file: docker/services.yaml
      service: app
    image: rookery
    command: ticket
    env_file:
      - path: docker/settings.env
        required: false
      - ./k8s/secrets/network.env
      - ./k8s/secrets/apps/ticket.env
    volumes:
      - ./k8s/secrets/database-ca:/etc/rookery/database-ca:ro
    depends_on:
      postgres:
        condition: service_healthy
      orchestrator:
        condition: service_started
  trip:
    extends:
      file: docker/services.yaml
      service: app
    image: rookery
    command: trip
    env_file:
      - path: docker/settings.env
        required: false
      - ./k8s/secrets/network.env
      - ./k8s/secrets/apps/trip.env
    volumes:
      - ./k8s/secrets/database-ca:/etc/rookery/database-ca:ro
    depends_on:
      postgres:
        condition: service_healthy
      orchestrator:
        condition: service_started
  weather:
    extends:
      file: docker/services.yaml
      service: app
    image: rookery
    command: weather
    env_file:
      - path: docker/settings.env
        required: false
      - ./k8s/secrets/network.env
      - ./k8s/secrets/apps/weather.env
    volumes:
      - ./k8s/secrets/database-ca:/etc/rookery/database-ca:ro
    depends_on:
      postgres:
        condition: service_healthy
      orchestrator:
        condition: service_started
  writer:
    extends:
      file: docker/services.yaml
      service: app
    image: rookery
    command: writer
    env_file:
      - path: docker/settings.env
        required: false
      - ./k8s/secrets/network.env
      - ./k8s/secrets/apps/writer.env
    volumes:
      - ./k8s/secrets/database-ca:/etc/rookery/database-ca:ro
    depends_on:
      postgres:
        condition: service_healthy
      orchestrator:
        condition: service_started
configs:
  routes:
    content: |
      ~^/agents/math-workflow(/|$$) math-workflow;
      ~^/agents/sales-advisor(/|$$) sales-advisor;
      ~^/agents/receptionist(/|$$) receptionist;
      ~^/agents/tech-expert(/|$$) tech-expert;
      ~^/agents/calculator(/|$$) calculator;
      ~^/agents/contractor(/|$$) contractor;
      ~^/agents/researcher(/|$$) researcher;
      ~^/agents/requester(/|$$) requester;
      ~^/agents/expenses(/|$$) expenses;
      ~^/agents/tangent(/|$$) tangent;
      ~^/agents/weather(/|$$) weather;
      ~^/agents/cosine(/|$$) cosine;
      ~^/agents/editor(/|$$) editor;
      ~^/agents/ticket(/|$$) ticket;
      ~^/agents/writer(/|$$) writer;
      ~^/agents/echo(/|$$) echo;
      ~^/agents/sine(/|$$) sine;
      ~^/agents/trip(/|$$) trip;
  targets:
    content: |
      scrape_configs:
        - job_name: rookery
          relabel_configs:
            - source_labels:
                - __meta_dns_name
              target_label: app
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
