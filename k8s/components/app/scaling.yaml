apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: app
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
