apiVersion: apps/v1
kind: Deployment
metadata:
  name: app
spec:
  # No `replicas`: each apply would undo what the autoscaler chose.
  selector:
    matchLabels: { app.kubernetes.io/name: app }
  strategy:
    rollingUpdate: { maxSurge: 1, maxUnavailable: 0 }
  template:
    metadata:
      labels: { app.kubernetes.io/name: app, app.kubernetes.io/component: rookery-app }
    spec:
      # The pause before the signal, five minutes of DRAIN_TIMEOUT, and time to hand over what still runs.
      terminationGracePeriodSeconds: 330
      # As process 1, Node would ignore a SIGTERM that came while it was starting.
      shareProcessNamespace: true
      automountServiceAccountToken: false
      securityContext: { runAsUser: 1000, runAsGroup: 1000 }
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: { app.kubernetes.io/name: app }
      containers:
        - name: app
          image: rookery
          # The later wins: the network's settings and secrets, then the app's own.
          envFrom:
            - configMapRef: { name: settings }
            - secretRef: { name: network }
            - configMapRef: { name: app }
            - secretRef: { name: app }
          env:
            # Peers call each replica at its own address, and never through a Service or the Ingress.
            - { name: POD_IP, valueFrom: { fieldRef: { fieldPath: status.podIP } } }
            - { name: INTERNAL_URL, value: 'http://$(POD_IP):8000' }
            - { name: ORCHESTRATOR_URL, value: 'http://orchestrator:8000' }
            - { name: AUTH_TOKEN_URL, value: $(PUBLIC_URL)/oauth/token }
          ports:
            - { name: http, containerPort: 8000 }
            - { name: grpc, containerPort: 8001 }
            - { name: metrics, containerPort: 8002 }
          startupProbe:
            httpGet: { path: /health/live, port: metrics }
            periodSeconds: 2
            failureThreshold: 90
          livenessProbe:
            httpGet: { path: /health/live, port: metrics }
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: { path: /health/ready, port: metrics }
            periodSeconds: 5
            timeoutSeconds: 3
          lifecycle:
            # An idle app exits at once, before the Ingress has heard that it is going.
            preStop: { sleep: { seconds: 5 } }
          resources:
            requests: { cpu: 50m, memory: 192Mi }
            limits: { memory: 1Gi }
          volumeMounts:
            - { name: tmp, mountPath: /tmp }
            - { name: database-ca, mountPath: /etc/rookery/database-ca, readOnly: true }
      volumes:
        - { name: tmp, emptyDir: { sizeLimit: 256Mi } }
        - { name: database-ca, secret: { secretName: database-ca, optional: true } }
