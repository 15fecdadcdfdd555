apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: jaeger
spec:
  serviceName: jaeger
  selector:
    matchLabels: { app.kubernetes.io/name: jaeger }
  template:
    metadata:
      labels: { app.kubernetes.io/name: jaeger }
    spec:
      automountServiceAccountToken: false
      securityContext: { runAsUser: 10001, runAsGroup: 10001, fsGroup: 10001 }
      containers:
        - name: jaeger
          image: cr.jaegertracing.io/jaegertracing/jaeger:2.19.0
          args: [--config=/etc/jaeger/jaeger.yaml]
          ports:
            - { name: otlp, containerPort: 4318 }
            - { name: query, containerPort: 16686 }
            - { name: health, containerPort: 13133 }
          readinessProbe:
            httpGet: { path: /status, port: health }
          resources:
            requests: { cpu: 50m, memory: 256Mi }
            limits: { memory: 2Gi }
          volumeMounts:
            - { name: data, mountPath: /tmp }
            - { name: config, mountPath: /etc/jaeger }
      volumes:
        - { name: config, configMap: { name: jaeger } }
  volumeClaimTemplates:
    - metadata: { name: data }
      spec: { accessModes: [ReadWriteOnce], resources: { requests: { storage: 10Gi } } }
---
apiVersion: v1
kind: Service
metadata:
  name: jaeger
spec:
  selector: { app.kubernetes.io/name: jaeger }
  ports:
    - { name: otlp, port: 4318 }
    - { name: query, port: 16686 }
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: jaeger
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/name: jaeger }
  policyTypes: [Ingress]
  ingress:
    - from: [{ podSelector: { matchLabels: { app.kubernetes.io/component: rookery-app } } }]
      ports: [{ port: 4318 }]
    - from: [{ podSelector: { matchLabels: { app.kubernetes.io/name: grafana } } }]
      ports: [{ port: 16686 }]
