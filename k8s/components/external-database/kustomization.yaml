# Lets the apps and Grafana reach a PostgreSQL at a private address.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component

resources: [network-policy.yaml]
