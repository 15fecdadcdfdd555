# Lets the apps fetch the keys of an OIDC provider at the private addresses in the setting ISSUER_CIDR.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component

resources: [network-policy.yaml]

replacements:
  - source: { kind: ConfigMap, name: settings, fieldPath: data.ISSUER_CIDR }
    targets:
      - { select: { kind: NetworkPolicy, name: private-issuer }, fieldPaths: [spec.egress.0.to.0.ipBlock.cidr] }
