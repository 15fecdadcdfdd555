# Turns each app's autoscaler into KEDA's, which adds replicas for queued tasks as well as for CPU. List it last.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component

resources: [network-policy.yaml]

patches:
  - target: { kind: HorizontalPodAutoscaler }
    options: { allowKindChange: true }
    patch: |
      - { op: replace, path: /apiVersion, value: keda.sh/v1alpha1 }
      - { op: replace, path: /kind, value: ScaledObject }
      - { op: move, from: /spec/minReplicas, path: /spec/minReplicaCount }
      - { op: move, from: /spec/maxReplicas, path: /spec/maxReplicaCount }
      - op: add
        path: /spec/triggers
        value:
          - type: prometheus
            metricType: AverageValue
            # One replica for every ten queued tasks.
            metadata: { serverAddress: 'http://prometheus.rookery:9090', threshold: '10' }
          - { type: cpu, metricType: AverageValue, metadata: {} }
      - { op: move, from: /metadata/annotations/rookery~1queued-tasks, path: /spec/triggers/0/metadata/query }
      - { op: move, from: /spec/metrics/0/resource/target/averageValue, path: /spec/triggers/1/metadata/value }
      - { op: remove, path: /spec/metrics }
