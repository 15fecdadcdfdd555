# promtool test rules alerts.test.yaml
rule_files: [alerts.yaml]
evaluation_interval: 1m

tests:
  - name: an app with no replica left fires, and one that lost a replica does not
    interval: 1m
    input_series:
      - { series: 'up{job="rookery", app="a", instance="1"}', values: 0x20 }
      - { series: 'up{job="rookery", app="orchestrator", instance="2"}', values: 0x20 }
      - { series: 'up{job="rookery", app="orchestrator", instance="3"}', values: 1x20 }
    alert_rule_test:
      - { alertname: RookeryAppDown, eval_time: 0m, exp_alerts: [] }
      - alertname: RookeryAppDown
        eval_time: 10m
        exp_alerts:
          - exp_labels: { app: a, severity: critical }
            exp_annotations:
              summary: No replica of a answers.
              dashboard: /d/rookery-runtime
              runbook: docs/observability.md#rookeryappdown

  - name: an orchestrator with no target at all fires
    interval: 1m
    input_series:
      - { series: 'up{job="rookery", app="a"}', values: 1x20 }
    alert_rule_test:
      - alertname: RookeryAppDown
        eval_time: 10m
        exp_alerts:
          - exp_labels: { app: orchestrator, severity: critical }
            exp_annotations:
              summary: No replica of orchestrator answers.
              dashboard: /d/rookery-runtime
              runbook: docs/observability.md#rookeryappdown

  - name: only an agent with no healthy instance fires
    interval: 1m
    input_series:
      - { series: 'rookery_agent_instances{agent="a", state="up"}', values: 0x20 }
      - { series: 'rookery_agent_instances{agent="b", state="up"}', values: 1x20 }
      - { series: 'rookery_agent_instances{agent="b", state="down"}', values: 0x20 }
    alert_rule_test:
      - { alertname: RookeryAgentDown, eval_time: 0m, exp_alerts: [] }
      - alertname: RookeryAgentDown
        eval_time: 10m
        exp_alerts:
          - exp_labels: { agent: a, severity: critical }
            exp_annotations:
              summary: a is registered, and has no healthy instance.
              dashboard: /d/rookery-agent?var-agent=a
              runbook: docs/observability.md#rookeryagentdown

  - name: a lasting outage fires, and one missed scrape does not
    interval: 1m
    input_series:
      - { series: 'rookery_database_up{app="a"}', values: 0x20 }
      - { series: 'rookery_database_up{app="b"}', values: 1x8 0 1x10 }
    alert_rule_test:
      - { alertname: RookeryDatabaseUnreachable, eval_time: 0m, exp_alerts: [] }
      - alertname: RookeryDatabaseUnreachable
        eval_time: 10m
        exp_alerts:
          - exp_labels: { app: a, severity: critical }
            exp_annotations:
              summary: a cannot reach PostgreSQL.
              dashboard: /d/rookery-runtime
              runbook: docs/observability.md#rookerydatabaseunreachable

  - name: 10% failing fires; 1%, rejections and a lone failure do not
    interval: 1m
    input_series:
      - { series: 'rookery_tasks_total{agent="a", state="failed"}', values: 0+10x20 }
      - { series: 'rookery_tasks_total{agent="a", state="completed"}', values: 0+90x20 }
      - { series: 'rookery_tasks_total{agent="busy", state="failed"}', values: 0+10x20 }
      - { series: 'rookery_tasks_total{agent="busy", state="completed"}', values: 0+990x20 }
      - { series: 'rookery_tasks_total{agent="busy", state="rejected"}', values: 0+500x20 }
      - { series: 'rookery_tasks_total{agent="idle", state="failed"}', values: 0+0.2x20 }
    alert_rule_test:
      - { alertname: RookeryTasksFailing, eval_time: 0m, exp_alerts: [] }
      - alertname: RookeryTasksFailing
        eval_time: 10m
        exp_alerts:
          - exp_labels: { agent: a, severity: critical }
            exp_annotations:
              summary: More than 5% of the tasks of a fail.
              dashboard: /d/rookery-agent?var-agent=a
              runbook: docs/observability.md#rookerytasksfailing

  - name: server errors fire, and callers' mistakes do not
    interval: 1m
    input_series:
      - { series: 'rookery_refusals_total{app="a", status="503"}', values: 0+60x20 }
      - { series: 'rookery_refusals_total{app="b", status="401"}', values: 0+600x20 }
    alert_rule_test:
      - { alertname: RookeryRequestsRefused, eval_time: 0m, exp_alerts: [] }
      - alertname: RookeryRequestsRefused
        eval_time: 10m
        exp_alerts:
          - exp_labels: { app: a, severity: critical }
            exp_annotations:
              summary: a is overloaded, or answers with server errors.
              dashboard: /d/rookery-network
              runbook: docs/observability.md#rookeryrequestsrefused

  - name: a long wait fires, and a queue that moves does not
    interval: 1m
    input_series:
      - { series: 'rookery_queue_wait_seconds{agent="a"}', values: 0+60x20 }
      - { series: 'rookery_queue_wait_seconds{agent="b"}', values: 5x20 }
    alert_rule_test:
      - { alertname: RookeryQueueStalled, eval_time: 0m, exp_alerts: [] }
      - alertname: RookeryQueueStalled
        eval_time: 10m
        exp_alerts:
          - exp_labels: { agent: a, severity: warning }
            exp_annotations:
              summary: Tasks of a wait more than a minute to start.
              dashboard: /d/rookery-agent?var-agent=a
              runbook: docs/observability.md#rookeryqueuestalled

  - name: tasks that no replica can run fire, and those that one can do not
    interval: 1m
    input_series:
      - { series: 'rookery_tasks_unrunnable{agent="a", pod="1"}', values: 2x20 }
      - { series: 'rookery_tasks_unrunnable{agent="b", pod="1"}', values: 2x20 }
      - { series: 'rookery_tasks_unrunnable{agent="b", pod="2"}', values: 0x20 }
    alert_rule_test:
      - { alertname: RookeryTasksUnrunnable, eval_time: 0m, exp_alerts: [] }
      - alertname: RookeryTasksUnrunnable
        eval_time: 10m
        exp_alerts:
          - exp_labels: { agent: a, severity: critical }
            exp_annotations:
              summary: No replica of a has the code that some of its tasks need.
              dashboard: /d/rookery-agent?var-agent=a
              runbook: docs/observability.md#rookerytasksunrunnable

  - name: repeated takeovers fire, and one crash does not
    interval: 1m
    input_series:
      - { series: 'rookery_takeovers_total{agent="a"}', values: 0+2x20 }
      - { series: 'rookery_takeovers_total{agent="b"}', values: 0x5 50x14 }
    alert_rule_test:
      - { alertname: RookeryTakeovers, eval_time: 0m, exp_alerts: [] }
      - alertname: RookeryTakeovers
        eval_time: 10m
        exp_alerts:
          - exp_labels: { agent: a, severity: warning }
            exp_annotations:
              summary: Replicas of a keep losing their tasks.
              dashboard: /d/rookery-runtime
              runbook: docs/observability.md#rookerytakeovers

  - name: a breaker that stays open fires
    interval: 1m
    input_series:
      - { series: 'rookery_breakers_open{app="a"}', values: 1x20 }
      - { series: 'rookery_breakers_open{app="b"}', values: 0x7 1 1 0x10 }
    alert_rule_test:
      - { alertname: RookeryBreakerOpen, eval_time: 0m, exp_alerts: [] }
      - alertname: RookeryBreakerOpen
        eval_time: 10m
        exp_alerts:
          - exp_labels: { app: a, severity: warning }
            exp_annotations:
              summary: a has stopped calling an instance that keeps failing.
              dashboard: /d/rookery-network
              runbook: docs/observability.md#rookerybreakeropen

  - name: a backlog fires, and counts once however many replicas report it
    interval: 1m
    input_series:
      - { series: 'rookery_webhook_backlog{agent="a"}', values: 500x20 }
      - { series: 'rookery_webhook_backlog{agent="b", instance="1"}', values: 60x20 }
      - { series: 'rookery_webhook_backlog{agent="b", instance="2"}', values: 60x20 }
    alert_rule_test:
      - { alertname: RookeryWebhookBacklog, eval_time: 0m, exp_alerts: [] }
      - alertname: RookeryWebhookBacklog
        eval_time: 10m
        exp_alerts:
          - exp_labels: { agent: a, severity: warning }
            exp_annotations:
              summary: More than 100 webhooks of a have events waiting.
              dashboard: /d/rookery-runtime
              runbook: docs/observability.md#rookerywebhookbacklog

  - name: a tenth of the commits being slow fires
    interval: 1m
    input_series:
      - { series: 'rookery_commit_duration_seconds_bucket{le="0.5"}', values: 0+90x20 }
      - { series: 'rookery_commit_duration_seconds_bucket{le="2.5"}', values: 0+100x20 }
      - { series: 'rookery_commit_duration_seconds_bucket{le="+Inf"}', values: 0+100x20 }
    alert_rule_test:
      - { alertname: RookeryCommitsSlow, eval_time: 0m, exp_alerts: [] }
      - alertname: RookeryCommitsSlow
        eval_time: 10m
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: Commits to PostgreSQL take more than half a second.
              dashboard: /d/rookery-runtime
              runbook: docs/observability.md#rookerycommitsslow

  - name: work of a keeps finding no memory
    interval: 1m
    input_series:
      - { series: 'rookery_capacity_refusals_total{job="a", capacity="memory_bytes"}', values: 0+5x30 }
    alert_rule_test:
      - { alertname: RookeryMemoryFull, eval_time: 2m, exp_alerts: [] }
      - alertname: RookeryMemoryFull
        eval_time: 20m
        exp_alerts:
          - exp_labels: { job: a, severity: warning }
            exp_annotations:
              summary: Work of a keeps finding no memory.
              dashboard: /d/rookery-runtime
              runbook: docs/observability.md#rookerymemoryfull

  - name: webhook events of a were given up
    interval: 1m
    input_series:
      - { series: 'rookery_webhooks_undelivered{agent="a"}', values: 1+0x30 }
    alert_rule_test:
      - { alertname: RookeryWebhooksUndelivered, eval_time: 2m, exp_alerts: [] }
      - alertname: RookeryWebhooksUndelivered
        eval_time: 20m
        exp_alerts:
          - exp_labels: { agent: a, severity: warning }
            exp_annotations:
              summary: Webhook events of a were given up.
              dashboard: /d/rookery-runtime
              runbook: docs/observability.md#rookerywebhooksundelivered

  - name: errors fire, and requests that their caller gave up do not
    interval: 1m
    input_series:
      - { series: 'rookery_model_duration_seconds_count{model="a", outcome="error"}', values: 0+5x20 }
      - { series: 'rookery_model_duration_seconds_count{model="a", outcome="ok"}', values: 0+5x20 }
      - { series: 'rookery_model_duration_seconds_count{model="b", outcome="aborted"}', values: 0+5x20 }
    alert_rule_test:
      - { alertname: RookeryModelFailing, eval_time: 0m, exp_alerts: [] }
      - alertname: RookeryModelFailing
        eval_time: 10m
        exp_alerts:
          - exp_labels: { model: a, severity: warning }
            exp_annotations:
              summary: More than a quarter of the requests to a fail.
              dashboard: /d/rookery-models
              runbook: docs/observability.md#rookerymodelfailing

  - name: late timers fire, and punctual ones do not
    interval: 1m
    input_series:
      - { series: 'rookery_timer_delay_duration_seconds_bucket{agent="a", le="30"}', values: 0+1x20 }
      - { series: 'rookery_timer_delay_duration_seconds_bucket{agent="a", le="120"}', values: 0+9x20 }
      - { series: 'rookery_timer_delay_duration_seconds_bucket{agent="a", le="+Inf"}', values: 0+9x20 }
      - { series: 'rookery_timer_delay_duration_seconds_bucket{agent="b", le="30"}', values: 0+9x20 }
      - { series: 'rookery_timer_delay_duration_seconds_bucket{agent="b", le="+Inf"}', values: 0+9x20 }
    alert_rule_test:
      - { alertname: RookeryTimersLate, eval_time: 5m, exp_alerts: [] }
      - alertname: RookeryTimersLate
        eval_time: 15m
        exp_alerts:
          - exp_labels: { agent: a, severity: warning }
            exp_annotations:
              summary: Parked tasks of a wake more than 30 seconds late.
              dashboard: /d/rookery-network
              runbook: docs/observability.md#rookerytimerslate

  - name: one undo that failed fires, until it has been run again
    interval: 1m
    input_series:
      - { series: 'rookery_undos_failed{agent="a"}', values: 0 1 1 1 1 0 }
    alert_rule_test:
      - { alertname: RookeryUndoFailed, eval_time: 5m, exp_alerts: [] }
      - alertname: RookeryUndoFailed
        eval_time: 3m
        exp_alerts:
          - exp_labels: { agent: a, severity: critical }
            exp_annotations:
              summary: A task of a has a step that could not be undone.
              dashboard: /d/rookery-network
              runbook: docs/observability.md#rookeryundofailed

  - name: suspects set apart fire, also on a replica that has only just started
    interval: 1m
    input_series:
      - { series: 'rookery_tasks_set_apart_total{agent="a"}', values: _x15 100x5 }
      - { series: 'rookery_tasks_set_apart_total{agent="b"}', values: 7x20 }
    alert_rule_test:
      - alertname: RookeryTasksSetApart
        eval_time: 18m
        exp_alerts:
          - exp_labels: { agent: a, severity: warning }
            exp_annotations:
              summary: A task of a seems to be killing its replicas.
              dashboard: /d/rookery-runtime
              runbook: docs/observability.md#rookerytaskssetapart

  - name: a skill that keeps blocking the event loop fires, and one short block does not
    interval: 1m
    input_series:
      - { series: 'rookery_blocked_seconds_total{app="a", skill="crunch"}', values: 0+5x20 }
      - { series: 'rookery_blocked_seconds_total{app="a", skill="parse"}', values: 0x5 4x15 }
    alert_rule_test:
      - alertname: RookeryEventLoopBlocked
        eval_time: 10m
        exp_alerts:
          - exp_labels: { app: a, skill: crunch, severity: warning }
            exp_annotations:
              summary: The event loop of a is being blocked (crunch).
              dashboard: /d/rookery-runtime
              runbook: docs/observability.md#rookeryeventloopblocked

  - name: a budget's first refusal fires, and an old one does not
    interval: 1m
    input_series:
      - { series: 'rookery_budget_refusals_total{agent="a"}', values: 1+0x30 }
    alert_rule_test:
      - alertname: RookeryBudgetExceeded
        eval_time: 2m
        exp_alerts:
          - exp_labels: { agent: a, severity: warning }
            exp_annotations:
              summary: A budget is stopping the model calls of a.
              dashboard: /d/rookery-models
              runbook: docs/observability.md#rookerybudgetexceeded
      - { alertname: RookeryBudgetExceeded, eval_time: 25m, exp_alerts: [] }
