# Gives every Ingress the host of PUBLIC_URL, so that the address is written once.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component

replacements:
  - source: { kind: ConfigMap, name: settings, fieldPath: data.PUBLIC_URL, options: { delimiter: /, index: 2 } }
    targets:
      - { select: { kind: ConfigMap, name: address }, fieldPaths: [data.authority] }
  - source: { kind: ConfigMap, name: address, fieldPath: data.authority, options: { delimiter: ':', index: 0 } }
    targets:
      - { select: { kind: Ingress }, fieldPaths: [spec.rules.0.host] }

# Holds `host:port` between those two steps, and is not deployed.
configMapGenerator:
  - name: address
    literals: [authority=]
    options: { annotations: { config.kubernetes.io/local-config: 'true' } }
