# Two replicas of each app, and TLS with the certificate in the Secret `rookery-tls`. List it after `address`.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component

patches:
  - target: { kind: HorizontalPodAutoscaler }
    patch: |
      - { op: replace, path: /spec/minReplicas, value: 2 }
  - target: { kind: Deployment }
    patch: |
      - { op: replace, path: /spec/template/spec/containers/0/resources/requests/cpu, value: 250m }
  - target: { kind: Ingress }
    patch: |
      - { op: add, path: /spec/tls, value: [{ secretName: rookery-tls, hosts: [set-from-public-url] }] }

replacements:
  - source: { kind: Ingress, fieldPath: spec.rules.0.host }
    targets: [{ select: { kind: Ingress }, fieldPaths: [spec.tls.0.hosts.0] }]
