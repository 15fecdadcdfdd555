# Fill this in: as it stands, alerts show in Grafana and reach nobody.
# Email also needs Grafana's GF_SMTP_* settings. For Slack, use `type: slack` and `settings: { url: $SLACK_URL }`,
# and give Grafana that variable from a secret.
apiVersion: 1
contactPoints:
  - orgId: 1
    name: rookery
    receivers:
      - uid: rookery
        type: email
        settings:
          addresses: on-call@example.invalid
