# One for each app, so that an agent brings its own path. The controller merges them by host.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: app
  annotations:
    # Streams pass as they are written, and a blocking send may be silent for as long as TASK_TIMEOUT.
    nginx.ingress.kubernetes.io/proxy-buffering: 'off'
    nginx.ingress.kubernetes.io/proxy-read-timeout: '3600'
    # The apps refuse what passes MAX_REQUEST_BYTES or MAX_FILE_BYTES, and an upload is streamed to them.
    nginx.ingress.kubernetes.io/proxy-body-size: '0'
    nginx.ingress.kubernetes.io/proxy-request-buffering: 'off'
spec:
  rules:
    - host: set-from-public-url
      http:
        paths:
          - path: /agents/app
            pathType: Prefix
            backend: { service: { name: app, port: { name: http } } }
