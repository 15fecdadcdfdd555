# The restricted Pod Security profile, and a read-only root, for every workload.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component

patches:
  - target: { kind: Deployment|StatefulSet }
    patch: |
      - { op: add, path: /spec/template/spec/enableServiceLinks, value: false }
      - { op: add, path: /spec/template/spec/securityContext/runAsNonRoot, value: true }
      - { op: add, path: /spec/template/spec/securityContext/seccompProfile, value: { type: RuntimeDefault } }
      - op: add
        path: /spec/template/spec/containers/0/securityContext
        value: { allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: { drop: [ALL] } }
