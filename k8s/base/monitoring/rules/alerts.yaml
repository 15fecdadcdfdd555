# After a change, run `npm run dashboards`: Grafana's forwarding rules are generated from these.
groups:
  - name: rookery
    rules:
      - alert: RookeryAppDown
        # An app with no pod has no target. The orchestrator notices that of the others, and nothing notices it of itself.
        expr: |
          max by (app) (up{job="rookery"}) == 0
          or max by (app) (absent(up{job="rookery", app="orchestrator"}))
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: No replica of {{ $labels.app }} answers.
          dashboard: /d/rookery-runtime
          runbook: docs/observability.md#rookeryappdown

      - alert: RookeryAgentDown
        expr: max by (agent) (rookery_agent_instances{state="up"}) == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: '{{ $labels.agent }} is registered, and has no healthy instance.'
          dashboard: /d/rookery-agent?var-agent={{ $labels.agent }}
          runbook: docs/observability.md#rookeryagentdown

      - alert: RookeryDatabaseUnreachable
        expr: min by (app) (rookery_database_up) == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: '{{ $labels.app }} cannot reach PostgreSQL.'
          dashboard: /d/rookery-runtime
          runbook: docs/observability.md#rookerydatabaseunreachable

      - alert: RookeryTasksFailing
        expr: |
          sum by (agent) (rate(rookery_tasks_total{state="failed"}[5m]))
            / sum by (agent) (rate(rookery_tasks_total{state=~"completed|failed"}[5m])) > 0.05
          and sum by (agent) (increase(rookery_tasks_total{state="failed"}[5m])) >= 3
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: More than 5% of the tasks of {{ $labels.agent }} fail.
          dashboard: /d/rookery-agent?var-agent={{ $labels.agent }}
          runbook: docs/observability.md#rookerytasksfailing

      - alert: RookeryRequestsRefused
        expr: sum by (app) (rate(rookery_refusals_total{status=~"5.."}[5m])) > 0.1
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: '{{ $labels.app }} is overloaded, or answers with server errors.'
          dashboard: /d/rookery-network
          runbook: docs/observability.md#rookeryrequestsrefused

      - alert: RookeryQueueStalled
        expr: max by (agent) (rookery_queue_wait_seconds) > 60
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Tasks of {{ $labels.agent }} wait more than a minute to start.
          dashboard: /d/rookery-agent?var-agent={{ $labels.agent }}
          runbook: docs/observability.md#rookeryqueuestalled

      - alert: RookeryTasksUnrunnable
        expr: min by (agent) (rookery_tasks_unrunnable) > 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: No replica of {{ $labels.agent }} has the code that some of its tasks need.
          dashboard: /d/rookery-agent?var-agent={{ $labels.agent }}
          runbook: docs/observability.md#rookerytasksunrunnable

      - alert: RookeryTakeovers
        expr: sum by (agent) (increase(rookery_takeovers_total[5m])) > 0
        for: 8m
        labels: { severity: warning }
        annotations:
          summary: Replicas of {{ $labels.agent }} keep losing their tasks.
          dashboard: /d/rookery-runtime
          runbook: docs/observability.md#rookerytakeovers

      - alert: RookeryTimersLate
        expr: histogram_quantile(0.9, sum by (agent, le) (rate(rookery_timer_delay_duration_seconds_bucket[5m]))) > 30
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Parked tasks of {{ $labels.agent }} wake more than 30 seconds late.
          dashboard: /d/rookery-network
          runbook: docs/observability.md#rookerytimerslate

      - alert: RookeryUndoFailed
        expr: max by (agent) (rookery_undos_failed) > 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: A task of {{ $labels.agent }} has a step that could not be undone.
          dashboard: /d/rookery-network
          runbook: docs/observability.md#rookeryundofailed

      - alert: RookeryTasksSetApart
        expr: sum by (agent) (increase(rookery_tasks_set_apart_total[10m])) > 0 or sum by (agent) (rookery_tasks_set_apart_total unless rookery_tasks_set_apart_total offset 10m) > 0
        labels: { severity: warning }
        annotations:
          summary: A task of {{ $labels.agent }} seems to be killing its replicas.
          dashboard: /d/rookery-runtime
          runbook: docs/observability.md#rookerytaskssetapart

      - alert: RookeryEventLoopBlocked
        expr: sum by (app, skill) (increase(rookery_blocked_seconds_total[10m])) > 10
        labels: { severity: warning }
        annotations:
          summary: The event loop of {{ $labels.app }} is being blocked ({{ $labels.skill }}).
          dashboard: /d/rookery-runtime
          runbook: docs/observability.md#rookeryeventloopblocked

      - alert: RookeryBreakerOpen
        expr: max by (app) (rookery_breakers_open) > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: '{{ $labels.app }} has stopped calling an instance that keeps failing.'
          dashboard: /d/rookery-network
          runbook: docs/observability.md#rookerybreakeropen

      - alert: RookeryWebhookBacklog
        expr: max by (agent) (rookery_webhook_backlog) > 100
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: More than 100 webhooks of {{ $labels.agent }} have events waiting.
          dashboard: /d/rookery-runtime
          runbook: docs/observability.md#rookerywebhookbacklog

      - alert: RookeryMemoryFull
        expr: sum by (job) (rate(rookery_capacity_refusals_total{capacity="memory_bytes"}[5m])) > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Work of {{ $labels.job }} keeps finding no memory.
          dashboard: /d/rookery-runtime
          runbook: docs/observability.md#rookerymemoryfull

      - alert: RookeryWebhooksUndelivered
        expr: max by (agent) (rookery_webhooks_undelivered) > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Webhook events of {{ $labels.agent }} were given up.
          dashboard: /d/rookery-runtime
          runbook: docs/observability.md#rookerywebhooksundelivered

      - alert: RookeryCommitsSlow
        expr: histogram_quantile(0.99, sum by (le) (rate(rookery_commit_duration_seconds_bucket[5m]))) > 0.5
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Commits to PostgreSQL take more than half a second.
          dashboard: /d/rookery-runtime
          runbook: docs/observability.md#rookerycommitsslow

      - alert: RookeryModelFailing
        expr: |
          sum by (model) (rate(rookery_model_duration_seconds_count{outcome="error"}[5m]))
            / sum by (model) (rate(rookery_model_duration_seconds_count[5m])) > 0.25
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: More than a quarter of the requests to {{ $labels.model }} fail.
          dashboard: /d/rookery-models
          runbook: docs/observability.md#rookerymodelfailing

      - alert: RookeryBudgetExceeded
        expr: |
          sum by (agent) (
            (rookery_budget_refusals_total unless rookery_budget_refusals_total offset 10m)
              or increase(rookery_budget_refusals_total[10m])
          ) > 0
        labels: { severity: warning }
        annotations:
          summary: A budget is stopping the model calls of {{ $labels.agent }}.
          dashboard: /d/rookery-models
          runbook: docs/observability.md#rookerybudgetexceeded
