apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: postgres
spec:
  serviceName: postgres
  selector:
    matchLabels: { app.kubernetes.io/name: postgres }
  template:
    metadata:
      labels: { app.kubernetes.io/name: postgres }
    spec:
      terminationGracePeriodSeconds: 120
      automountServiceAccountToken: false
      securityContext: { runAsUser: 999, runAsGroup: 999, fsGroup: 999, fsGroupChangePolicy: OnRootMismatch }
      containers:
        - name: postgres
          image: postgres:18.6-trixie
          args: [-c, config_file=/etc/rookery/postgresql.conf]
          envFrom:
            - secretRef: { name: postgres }
          ports:
            - { name: postgres, containerPort: 5432 }
          # Over TCP, which the server does not offer while it creates the roles. There is no liveness probe, because a
          # restart would only begin a long recovery again.
          readinessProbe:
            exec: { command: [pg_isready, --host=127.0.0.1, --username=postgres] }
            periodSeconds: 5
            timeoutSeconds: 3
          resources:
            requests: { cpu: 500m, memory: 1Gi }
            limits: { memory: 6Gi }
          volumeMounts:
            - { name: data, mountPath: /var/lib/postgresql }
            - { name: config, mountPath: /etc/rookery/postgresql.conf, subPath: postgresql.conf }
            - { name: config, mountPath: /docker-entrypoint-initdb.d/roles.sql, subPath: roles.sql }
            - { name: sockets, mountPath: /var/run/postgresql }
            - { name: shared-memory, mountPath: /dev/shm }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - { name: config, configMap: { name: postgres } }
        - { name: sockets, emptyDir: {} }
        - { name: shared-memory, emptyDir: { medium: Memory, sizeLimit: 256Mi } }
        - { name: tmp, emptyDir: {} }
  volumeClaimTemplates:
    - metadata: { name: data }
      spec: { accessModes: [ReadWriteOnce], resources: { requests: { storage: 20Gi } } }
---
apiVersion: v1
kind: Service
metadata:
  name: postgres
spec:
  selector: { app.kubernetes.io/name: postgres }
  ports:
    - { name: postgres, port: 5432 }
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: postgres
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/name: postgres }
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector: { matchLabels: { app.kubernetes.io/component: rookery-app } }
        - podSelector: { matchLabels: { app.kubernetes.io/name: grafana } }
      ports: [{ port: 5432 }]
