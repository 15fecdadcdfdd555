apiVersion: apps/v1
kind: Deployment
metadata:
  name: sample-name
spec:
  replicas: 2
  template:
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      # Longer than DRAIN_TIMEOUT.
      terminationGracePeriodSeconds: 330
      securityContext:
        runAsNonRoot: true
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: app
          image: sample-name
          envFrom:
            - secretRef: { name: sample-name }
          env:
            - { name: POD_IP, valueFrom: { fieldRef: { fieldPath: status.podIP } } }
            - { name: INTERNAL_URL, value: 'http://$(POD_IP):8000' }
          ports:
            - { name: http, containerPort: 8000 }
            - { name: grpc, containerPort: 8001 }
            - { name: metrics, containerPort: 8002 }
          startupProbe:
            httpGet: { path: /health/live, port: http }
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: { path: /health/live, port: http }
          readinessProbe:
            httpGet: { path: /health/ready, port: http }
          resources:
            requests: { cpu: 100m, memory: 192Mi }
            limits: { memory: 512Mi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
