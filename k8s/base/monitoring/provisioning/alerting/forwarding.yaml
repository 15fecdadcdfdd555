# Generated from rules/alerts.yaml by `npm run dashboards`.
apiVersion: 1
groups:
  - orgId: 1
    name: Rookery
    folder: Rookery
    interval: 30s
    rules:
      - uid: RookeryAppDown
        title: RookeryAppDown
        condition: A
        data:
          - refId: A
            datasourceUid: rookery-metrics
            relativeTimeRange:
              from: 60
              to: 0
            model:
              refId: A
              expr: max without (alertname, alertstate) (ALERTS{alertname="RookeryAppDown", alertstate="firing"})
              instant: true
        for: 0s
        noDataState: OK
        execErrState: Error
        labels:
          severity: critical
        annotations:
          summary: No replica of {{ $labels.app }} answers.
          dashboard: /d/rookery-runtime
          runbook: docs/observability.md#rookeryappdown
        notification_settings:
          receiver: rookery
      - uid: RookeryAgentDown
        title: RookeryAgentDown
        condition: A
        data:
          - refId: A
            datasourceUid: rookery-metrics
            relativeTimeRange:
              from: 60
              to: 0
            model:
              refId: A
              expr: max without (alertname, alertstate) (ALERTS{alertname="RookeryAgentDown", alertstate="firing"})
              instant: true
        for: 0s
        noDataState: OK
        execErrState: Error
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.agent }} is registered, and has no healthy instance."
          dashboard: /d/rookery-agent?var-agent={{ $labels.agent }}
          runbook: docs/observability.md#rookeryagentdown
        notification_settings:
          receiver: rookery
      - uid: RookeryDatabaseUnreachable
        title: RookeryDatabaseUnreachable
        condition: A
        data:
          - refId: A
            datasourceUid: rookery-metrics
            relativeTimeRange:
              from: 60
              to: 0
            model:
              refId: A
              expr: max without (alertname, alertstate) (ALERTS{alertname="RookeryDatabaseUnreachable", alertstate="firing"})
              instant: true
        for: 0s
        noDataState: OK
        execErrState: Error
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.app }} cannot reach PostgreSQL."
          dashboard: /d/rookery-runtime
          runbook: docs/observability.md#rookerydatabaseunreachable
        notification_settings:
          receiver: rookery
      - uid: RookeryTasksFailing
        title: RookeryTasksFailing
        condition: A
        data:
          - refId: A
            datasourceUid: rookery-metrics
            relativeTimeRange:
              from: 60
              to: 0
            model:
              refId: A
              expr: max without (alertname, alertstate) (ALERTS{alertname="RookeryTasksFailing", alertstate="firing"})
              instant: true
        for: 0s
        noDataState: OK
        execErrState: Error
        labels:
          severity: critical
        annotations:
          summary: More than 5% of the tasks of {{ $labels.agent }} fail.
          dashboard: /d/rookery-agent?var-agent={{ $labels.agent }}
          runbook: docs/observability.md#rookerytasksfailing
        notification_settings:
          receiver: rookery
      - uid: RookeryRequestsRefused
        title: RookeryRequestsRefused
        condition: A
        data:
          - refId: A
            datasourceUid: rookery-metrics
            relativeTimeRange:
              from: 60
              to: 0
            model:
              refId: A
              expr: max without (alertname, alertstate) (ALERTS{alertname="RookeryRequestsRefused", alertstate="firing"})
              instant: true
        for: 0s
        noDataState: OK
        execErrState: Error
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.app }} is overloaded, or answers with server errors."
          dashboard: /d/rookery-network
          runbook: docs/observability.md#rookeryrequestsrefused
        notification_settings:
          receiver: rookery
      - uid: RookeryQueueStalled
        title: RookeryQueueStalled
        condition: A
        data:
          - refId: A
            datasourceUid: rookery-metrics
            relativeTimeRange:
              from: 60
              to: 0
            model:
              refId: A
              expr: max without (alertname, alertstate) (ALERTS{alertname="RookeryQueueStalled", alertstate="firing"})
              instant: true
        for: 0s
        noDataState: OK
        execErrState: Error
        labels:
          severity: warning
        annotations:
          summary: Tasks of {{ $labels.agent }} wait more than a minute to start.
          dashboard: /d/rookery-agent?var-agent={{ $labels.agent }}
          runbook: docs/observability.md#rookeryqueuestalled
        notification_settings:
          receiver: rookery
      - uid: RookeryTasksUnrunnable
        title: RookeryTasksUnrunnable
        condition: A
        data:
          - refId: A
            datasourceUid: rookery-metrics
            relativeTimeRange:
              from: 60
              to: 0
            model:
              refId: A
              expr: max without (alertname, alertstate) (ALERTS{alertname="RookeryTasksUnrunnable", alertstate="firing"})
              instant: true
        for: 0s
        noDataState: OK
        execErrState: Error
        labels:
          severity: critical
        annotations:
          summary: No replica of {{ $labels.agent }} has the code that some of its tasks need.
          dashboard: /d/rookery-agent?var-agent={{ $labels.agent }}
          runbook: docs/observability.md#rookerytasksunrunnable
        notification_settings:
          receiver: rookery
      - uid: RookeryTakeovers
        title: RookeryTakeovers
        condition: A
        data:
          - refId: A
            datasourceUid: rookery-metrics
            relativeTimeRange:
              from: 60
              to: 0
            model:
              refId: A
              expr: max without (alertname, alertstate) (ALERTS{alertname="RookeryTakeovers", alertstate="firing"})
              instant: true
        for: 0s
        noDataState: OK
        execErrState: Error
        labels:
          severity: warning
        annotations:
          summary: Replicas of {{ $labels.agent }} keep losing their tasks.
          dashboard: /d/rookery-runtime
          runbook: docs/observability.md#rookerytakeovers
        notification_settings:
          receiver: rookery
      - uid: RookeryTimersLate
        title: RookeryTimersLate
        condition: A
        data:
          - refId: A
            datasourceUid: rookery-metrics
            relativeTimeRange:
              from: 60
              to: 0
            model:
              refId: A
              expr: max without (alertname, alertstate) (ALERTS{alertname="RookeryTimersLate", alertstate="firing"})
              instant: true
        for: 0s
        noDataState: OK
        execErrState: Error
        labels:
          severity: warning
        annotations:
          summary: Parked tasks of {{ $labels.agent }} wake more than 30 seconds late.
          dashboard: /d/rookery-network
          runbook: docs/observability.md#rookerytimerslate
        notification_settings:
          receiver: rookery
      - uid: RookeryUndoFailed
        title: RookeryUndoFailed
        condition: A
        data:
          - refId: A
            datasourceUid: rookery-metrics
            relativeTimeRange:
              from: 60
              to: 0
            model:
              refId: A
              expr: max without (alertname, alertstate) (ALERTS{alertname="RookeryUndoFailed", alertstate="firing"})
              instant: true
        for: 0s
        noDataState: OK
        execErrState: Error
        labels:
          severity: critical
        annotations:
          summary: A task of {{ $labels.agent }} has a step that could not be undone.
          dashboard: /d/rookery-network
          runbook: docs/observability.md#rookeryundofailed
        notification_settings:
          receiver: rookery
      - uid: RookeryTasksSetApart
        title: RookeryTasksSetApart
        condition: A
        data:
          - refId: A
            datasourceUid: rookery-metrics
            relativeTimeRange:
              from: 60
              to: 0
            model:
              refId: A
              expr: max without (alertname, alertstate) (ALERTS{alertname="RookeryTasksSetApart", alertstate="firing"})
              instant: true
        for: 0s
        noDataState: OK
        execErrState: Error
        labels:
          severity: warning
        annotations:
          summary: A task of {{ $labels.agent }} seems to be killing its replicas.
          dashboard: /d/rookery-runtime
          runbook: docs/observability.md#rookerytaskssetapart
        notification_settings:
          receiver: rookery
      - uid: RookeryEventLoopBlocked
        title: RookeryEventLoopBlocked
        condition: A
        data:
          - refId: A
            datasourceUid: rookery-metrics
            relativeTimeRange:
              from: 60
              to: 0
            model:
              refId: A
              expr: max without (alertname, alertstate) (ALERTS{alertname="RookeryEventLoopBlocked", alertstate="firing"})
              instant: true
        for: 0s
        noDataState: OK
        execErrState: Error
        labels:
          severity: warning
        annotations:
          summary: The event loop of {{ $labels.app }} is being blocked ({{ $labels.skill }}).
          dashboard: /d/rookery-runtime
          runbook: docs/observability.md#rookeryeventloopblocked
        notification_settings:
          receiver: rookery
      - uid: RookeryBreakerOpen
        title: RookeryBreakerOpen
        condition: A
        data:
          - refId: A
            datasourceUid: rookery-metrics
            relativeTimeRange:
              from: 60
              to: 0
            model:
              refId: A
              expr: max without (alertname, alertstate) (ALERTS{alertname="RookeryBreakerOpen", alertstate="firing"})
              instant: true
        for: 0s
        noDataState: OK
        execErrState: Error
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.app }} has stopped calling an instance that keeps failing."
          dashboard: /d/rookery-network
          runbook: docs/observability.md#rookerybreakeropen
        notification_settings:
          receiver: rookery
      - uid: RookeryWebhookBacklog
        title: RookeryWebhookBacklog
        condition: A
        data:
          - refId: A
            datasourceUid: rookery-metrics
            relativeTimeRange:
              from: 60
              to: 0
            model:
              refId: A
              expr: max without (alertname, alertstate) (ALERTS{alertname="RookeryWebhookBacklog", alertstate="firing"})
              instant: true
        for: 0s
        noDataState: OK
        execErrState: Error
        labels:
          severity: warning
        annotations:
          summary: More than 100 webhooks of {{ $labels.agent }} have events waiting.
          dashboard: /d/rookery-runtime
          runbook: docs/observability.md#rookerywebhookbacklog
        notification_settings:
          receiver: rookery
      - uid: RookeryMemoryFull
        title: RookeryMemoryFull
        condition: A
        data:
          - refId: A
            datasourceUid: rookery-metrics
            relativeTimeRange:
              from: 60
              to: 0
            model:
              refId: A
              expr: max without (alertname, alertstate) (ALERTS{alertname="RookeryMemoryFull", alertstate="firing"})
              instant: true
        for: 0s
        noDataState: OK
        execErrState: Error
        labels:
          severity: warning
        annotations:
          summary: Work of {{ $labels.job }} keeps finding no memory.
          dashboard: /d/rookery-runtime
          runbook: docs/observability.md#rookerymemoryfull
        notification_settings:
          receiver: rookery
      - uid: RookeryWebhooksUndelivered
        title: RookeryWebhooksUndelivered
        condition: A
        data:
          - refId: A
            datasourceUid: rookery-metrics
            relativeTimeRange:
              from: 60
              to: 0
            model:
              refId: A
              expr: max without (alertname, alertstate) (ALERTS{alertname="RookeryWebhooksUndelivered", alertstate="firing"})
              instant: true
        for: 0s
        noDataState: OK
        execErrState: Error
        labels:
          severity: warning
        annotations:
          summary: Webhook events of {{ $labels.agent }} were given up.
          dashboard: /d/rookery-runtime
          runbook: docs/observability.md#rookerywebhooksundelivered
        notification_settings:
          receiver: rookery
      - uid: RookeryCommitsSlow
        title: RookeryCommitsSlow
        condition: A
        data:
          - refId: A
            datasourceUid: rookery-metrics
            relativeTimeRange:
              from: 60
              to: 0
            model:
              refId: A
              expr: max without (alertname, alertstate) (ALERTS{alertname="RookeryCommitsSlow", alertstate="firing"})
              instant: true
        for: 0s
        noDataState: OK
        execErrState: Error
        labels:
          severity: warning
        annotations:
          summary: Commits to PostgreSQL take more than half a second.
          dashboard: /d/rookery-runtime
          runbook: docs/observability.md#rookerycommitsslow
        notification_settings:
          receiver: rookery
      - uid: RookeryModelFailing
        title: RookeryModelFailing
        condition: A
        data:
          - refId: A
            datasourceUid: rookery-metrics
            relativeTimeRange:
              from: 60
              to: 0
            model:
              refId: A
              expr: max without (alertname, alertstate) (ALERTS{alertname="RookeryModelFailing", alertstate="firing"})
              instant: true
        for: 0s
        noDataState: OK
        execErrState: Error
        labels:
          severity: warning
        annotations:
          summary: More than a quarter of the requests to {{ $labels.model }} fail.
          dashboard: /d/rookery-models
          runbook: docs/observability.md#rookerymodelfailing
        notification_settings:
          receiver: rookery
      - uid: RookeryBudgetExceeded
        title: RookeryBudgetExceeded
        condition: A
        data:
          - refId: A
            datasourceUid: rookery-metrics
            relativeTimeRange:
              from: 60
              to: 0
            model:
              refId: A
              expr: max without (alertname, alertstate) (ALERTS{alertname="RookeryBudgetExceeded", alertstate="firing"})
              instant: true
        for: 0s
        noDataState: OK
        execErrState: Error
        labels:
          severity: warning
        annotations:
          summary: A budget is stopping the model calls of {{ $labels.agent }}.
          dashboard: /d/rookery-models
          runbook: docs/observability.md#rookerybudgetexceeded
        notification_settings:
          receiver: rookery
