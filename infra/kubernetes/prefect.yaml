# The Prefect services of compose.yaml, whose comments give the reasons for these settings.
apiVersion: v1
kind: ConfigMap
metadata:
  name: prefect
data:
  BACKNUMBER_CONFIG: /etc/backnumber/backnumber.toml
  DO_NOT_TRACK: "1"
  PREFECT_API_URL: http://prefect-server:4200/api
  PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY: "false"
  PREFECT_SERVER_ANALYTICS_ENABLED: "false"
  PREFECT_SERVER_API_CORS_ALLOWED_ORIGINS: http://127.0.0.1:4200
  PREFECT_SERVER_CONCURRENCY_LEASE_STORAGE: prefect.server.concurrency.lease_storage.filesystem
  PREFECT_SERVER_UI_API_URL: /api
  PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT: "false"
  PREFECT_SERVER_UI_STATIC_DIRECTORY: /home/backnumber/ui
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: prefect
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 1Gi}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: prefect-server
spec:
  strategy: {type: Recreate}
  selector:
    matchLabels: {app: prefect-server}
  template:
    metadata:
      labels: {app: prefect-server}
    spec:
      enableServiceLinks: false
      automountServiceAccountToken: false
      securityContext: {fsGroup: 10001}
      containers:
        - name: server
          image: backnumber:0.1.0
          args: [prefect, server, start, --host, 0.0.0.0, --port, "4200"]
          envFrom:
            - configMapRef: {name: prefect}
            - secretRef: {name: prefect}
          volumeMounts:
            - {name: home, mountPath: /home/backnumber}
          readinessProbe:
            httpGet: {path: /api/ready, port: 4200}
          resources:
            requests: {cpu: 250m, memory: 1Gi}
          securityContext:
            runAsNonRoot: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
      volumes:
        - {name: home, persistentVolumeClaim: {claimName: prefect}}
---
apiVersion: v1
kind: Service
metadata:
  name: prefect-server
spec:
  selector: {app: prefect-server}
  ports:
    - {name: http, port: 4200}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: prefect-worker
spec:
  strategy: {type: Recreate}
  selector:
    matchLabels: {app: prefect-worker}
  template:
    metadata:
      labels: {app: prefect-worker}
    spec:
      enableServiceLinks: false
      automountServiceAccountToken: false
      initContainers: # retried until the server and S3 respond
        - name: prepare
          image: backnumber:0.1.0
          args: [python, infra/prepare.py]
          envFrom: &shared
            - configMapRef: {name: prefect}
            - secretRef: {name: s3}
          env: &password
            - name: PREFECT_API_AUTH_STRING
              valueFrom: {secretKeyRef: {name: prefect, key: PREFECT_SERVER_API_AUTH_STRING}}
          volumeMounts: &config
            - {name: config, mountPath: /etc/backnumber, readOnly: true}
          securityContext: &unprivileged
            runAsNonRoot: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
      containers:
        - name: worker
          image: backnumber:0.1.0
          args: [prefect, worker, start, --pool, backnumber, --type, process,
                 --install-policy, never, --with-healthcheck]
          envFrom: *shared
          env: *password
          volumeMounts: *config
          readinessProbe:
            httpGet: {path: /health, port: 8080}
          resources:
            requests: {cpu: "1", memory: 2Gi}
          securityContext: *unprivileged
      volumes:
        - {name: config, configMap: {name: backnumber}}
