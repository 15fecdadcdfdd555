apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: app
  annotations:
    # The query that the component `keda` scales on. Each replica reports the same queue, and no number of replicas
    # helps a task that needs other code.
    rookery/queued-tasks: >-
      sum(clamp_min(max by (agent) (rookery_tasks_queued{app="app"})
      - min by (agent) (rookery_tasks_unrunnable{app="app"}), 0))
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: app }
  minReplicas: 1
  # Each replica has connections to PostgreSQL: see "Sizing" in docs/operations.md before you raise this.
  maxReplicas: 3
  metrics:
    # A process can use one core, whatever it requests. This is half of that.
    - type: Resource
      resource: { name: cpu, target: { type: AverageValue, averageValue: 500m } }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: app
spec:
  selector:
    matchLabels: { app.kubernetes.io/name: app }
  maxUnavailable: 1
  # No pod is ready while the database is down, which must not block a node's drain.
  unhealthyPodEvictionPolicy: AlwaysAllow
