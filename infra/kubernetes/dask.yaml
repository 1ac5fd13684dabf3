# The operator names the Service `dask-scheduler`, so Compose's config file fits here too.
apiVersion: kubernetes.dask.org/v1
kind: DaskCluster
metadata:
  name: dask
spec:
  scheduler:
    spec:
      # Kubernetes would set DASK_SCHEDULER_PORT and the like, which Dask reads as its config.
      enableServiceLinks: false
      automountServiceAccountToken: false
      containers:
        - name: scheduler
          image: backnumber:0.1.0
          args: [dask, scheduler, --host, 0.0.0.0, --port, "8786",
                 --no-dashboard, --dashboard-address, "0.0.0.0:8787"]
          ports:
            - {name: tcp-comm, containerPort: 8786, protocol: TCP}
            - {name: http-dashboard, containerPort: 8787, protocol: TCP}
          readinessProbe:
            httpGet: {path: /health, port: http-dashboard}
          resources:
            requests: {cpu: 250m, memory: 512Mi}
          securityContext: &unprivileged
            runAsNonRoot: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
    service:
      type: ClusterIP
      selector: {dask.org/cluster-name: dask, dask.org/component: scheduler}
      ports: # the operator finds them by these names
        - {name: tcp-comm, port: 8786, targetPort: tcp-comm, protocol: TCP}
        - {name: http-dashboard, port: 8787, targetPort: http-dashboard, protocol: TCP}
  worker:
    replicas: 2
    spec:
      enableServiceLinks: false
      automountServiceAccountToken: false
      containers:
        - name: worker
          image: backnumber:0.1.0
          # The operator sets DASK_WORKER_NAME, and retires workers by it.
          args: [dask, worker, "tcp://dask-scheduler:8786", --nthreads, "1", --nanny,
                 --memory-limit, "0", --no-dashboard, --dashboard-address, "0.0.0.0:8790",
                 --name, $(DASK_WORKER_NAME)]
          envFrom:
            - secretRef: {name: s3}
          env:
            - {name: OPENCV_FOR_THREADS_NUM, value: "1"}
            - {name: MALLOC_TRIM_THRESHOLD_, value: "134217728"}
            - {name: MALLOC_MMAP_THRESHOLD_, value: "33554432"}
          ports:
            - {name: http-health, containerPort: 8790, protocol: TCP}
          # No liveness probe: a task that holds the GIL would fail it.
          readinessProbe:
            httpGet: {path: /health, port: http-health}
          resources:
            requests: {cpu: "1", memory: 2Gi}
          securityContext: *unprivileged
