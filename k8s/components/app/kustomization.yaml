# Everything that one app needs. Whoever includes this generates a ConfigMap called `app`, with the app's name in APP
# and any settings of its own. Each `app` in these files then becomes that name.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component

resources: [deployment.yaml, service.yaml, scaling.yaml, network-policy.yaml]
components: [../restricted]

replacements:
  - source: { kind: ConfigMap, name: app, fieldPath: data.APP }
    targets:
      - select: { kind: Deployment }
        fieldPaths:
          - spec.selector.matchLabels.[app.kubernetes.io/name]
          - spec.template.metadata.labels.[app.kubernetes.io/name]
          - spec.template.spec.topologySpreadConstraints.0.labelSelector.matchLabels.[app.kubernetes.io/name]
          - spec.template.spec.containers.0.envFrom.2.configMapRef.name
          - spec.template.spec.containers.0.envFrom.3.secretRef.name
      - select: { kind: Service }
        fieldPaths: ['spec.selector.[app.kubernetes.io/name]']
      - select: { kind: HorizontalPodAutoscaler }
        fieldPaths: [spec.scaleTargetRef.name]
      - select: { kind: PodDisruptionBudget }
        fieldPaths: ['spec.selector.matchLabels.[app.kubernetes.io/name]']
      - select: { kind: NetworkPolicy }
        fieldPaths: ['spec.podSelector.matchLabels.[app.kubernetes.io/name]']
      - select: { kind: HorizontalPodAutoscaler }
        fieldPaths: [metadata.annotations.rookery/queued-tasks]
        options: { delimiter: '"', index: 1 }
      - select: { kind: HorizontalPodAutoscaler }
        fieldPaths: [metadata.annotations.rookery/queued-tasks]
        options: { delimiter: '"', index: 3 }
      - select: { name: app }
        fieldPaths: [metadata.name]
