apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: grafana
spec:
  serviceName: grafana
  selector:
    matchLabels: { app.kubernetes.io/name: grafana }
  template:
    metadata:
      labels: { app.kubernetes.io/name: grafana }
    spec:
      automountServiceAccountToken: false
      securityContext: { runAsUser: 472, runAsGroup: 472, fsGroup: 472 }
      containers:
        - name: grafana
          image: grafana/grafana:12.4.2
          envFrom:
            - configMapRef: { name: grafana }
            - secretRef: { name: grafana }
          ports:
            - { name: http, containerPort: 3000 }
          readinessProbe:
            httpGet: { path: /api/health, port: http }
          resources:
            requests: { cpu: 50m, memory: 256Mi }
            limits: { memory: 1Gi }
          volumeMounts:
            - { name: data, mountPath: /var/lib/grafana }
            - { name: dashboards, mountPath: /etc/grafana/dashboards }
            - { name: provider, mountPath: /etc/grafana/provisioning/dashboards }
            - { name: datasources, mountPath: /etc/grafana/provisioning/datasources }
            - { name: alerting, mountPath: /etc/grafana/provisioning/alerting }
            - { name: tmp, mountPath: /tmp }
            - { name: database-ca, mountPath: /etc/rookery/database-ca, readOnly: true }
      volumes:
        - { name: dashboards, configMap: { name: grafana-dashboards } }
        - { name: provider, configMap: { name: grafana-provider } }
        - { name: datasources, configMap: { name: grafana-datasources } }
        - { name: alerting, configMap: { name: grafana-alerting } }
        - { name: tmp, emptyDir: {} }
        - { name: database-ca, secret: { secretName: database-ca, optional: true } }
  volumeClaimTemplates:
    - metadata: { name: data }
      spec: { accessModes: [ReadWriteOnce], resources: { requests: { storage: 1Gi } } }
---
apiVersion: v1
kind: Service
metadata:
  name: grafana
spec:
  selector: { app.kubernetes.io/name: grafana }
  ports:
    - { name: http, port: 3000 }
---
# Nothing may connect to it: operators use `kubectl port-forward`, which no policy affects.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: grafana
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/name: grafana }
  policyTypes: [Egress]
  egress:
    - to: [{ podSelector: { matchLabels: { app.kubernetes.io/name: prometheus } } }]
      ports: [{ port: 9090 }]
    - to: [{ podSelector: { matchLabels: { app.kubernetes.io/name: jaeger } } }]
      ports: [{ port: 16686 }]
    - to: [{ podSelector: { matchLabels: { app.kubernetes.io/name: postgres } } }]
      ports: [{ port: 5432 }]
    # The contact point.
    - to:
        - ipBlock:
            cidr: 0.0.0.0/0
            except: [10.0.0.0/8, 100.64.0.0/10, 169.254.0.0/16, 172.16.0.0/12, 192.168.0.0/16]
        - namespaceSelector: { matchLabels: { rookery-egress: allowed } }
