# Backnumber on one machine. See docs/cluster.md.
#   infra/new-env.sh
#   docker compose --file infra/compose.yaml up --build --detach
name: backnumber

x-service: &service
  restart: unless-stopped
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging: {driver: local} # rotates, unlike the default

x-backnumber: &backnumber
  <<: *service
  image: backnumber:0.1.0
  pull_policy: never # prefect-server builds it; the name is not ours in any registry
  user: "10001:10001"

x-health: &health
  interval: 10s
  timeout: 5s
  retries: 6
  start_period: 2m

x-fetch: &fetch import sys, urllib.request; urllib.request.urlopen(sys.argv[1])

x-s3-keys: &s3-keys
  AWS_ACCESS_KEY_ID: backnumber # a name, which SeaweedFS logs
  AWS_SECRET_ACCESS_KEY: ${S3_SECRET_KEY:?run infra/new-env.sh}

x-s3-client: &s3-client
  <<: *s3-keys
  AWS_ENDPOINT_URL: http://seaweedfs:8333
  AWS_DEFAULT_REGION: us-east-1
  AWS_EC2_METADATA_DISABLED: "true"

x-no-telemetry: &no-telemetry
  DO_NOT_TRACK: "1"
  PREFECT_SERVER_ANALYTICS_ENABLED: "false"
  PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY: "false"

x-prefect-client: &prefect-client
  <<: [*s3-client, *no-telemetry]
  PREFECT_API_URL: http://prefect-server:4200/api
  PREFECT_API_AUTH_STRING: admin:${PREFECT_PASSWORD:?run infra/new-env.sh}
  BACKNUMBER_CONFIG: /etc/backnumber/backnumber.toml

# The directory, because a mounted file goes stale when an editor replaces it.
x-config: &config ./config:/etc/backnumber:ro

services:
  postgres:
    <<: *service
    image: postgres:18.6-trixie
    user: postgres
    command: [postgres, -h, 0.0.0.0, -p, "5432"]
    environment:
      POSTGRES_USER: prefect
      POSTGRES_DB: prefect
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?run infra/new-env.sh}
    volumes: ["postgres:/var/lib/postgresql"]
    networks: [database]
    healthcheck:
      <<: *health
      # Over TCP, because the image's first, temporary server answers on the socket.
      test: [CMD, pg_isready, -h, 127.0.0.1, -p, "5432", -U, prefect]

  seaweedfs:
    <<: *service
    image: chrislusf/seaweedfs:4.18
    user: "1000:1000" # the image's `seaweed`, who owns /data
    entrypoint: [weed] # the image's script adds flags of its own
    command:
      - -logtostderr=true
      - server
      - -dir=/data
      # The master, the volume server and the filer have no authentication: bind to loopback.
      - -ip=127.0.0.1
      - -ip.bind=127.0.0.1
      - -master.telemetry=false
      - -master.volumeSizeLimitMB=256
      - -volume.max=0 # as many as the disk holds
      - -volume.preStopSeconds=0
      - -s3
      - -s3.ip.bind=0.0.0.0
      - -s3.port=8333
      - -s3.port.iceberg=0
      - -s3.iam=false
    environment: *s3-keys # its only account
    ports: ["127.0.0.1:8333:8333"]
    volumes: ["seaweedfs:/data"]
    healthcheck:
      <<: *health
      test: [CMD, curl, --fail, --silent, "http://127.0.0.1:8333/healthz"]

  prefect-server:
    <<: *backnumber
    build: {context: .., dockerfile: infra/Dockerfile}
    pull_policy: build
    command: [prefect, server, start, --host, 0.0.0.0, --port, "4200"]
    environment:
      <<: *no-telemetry
      PREFECT_SERVER_API_AUTH_STRING: admin:${PREFECT_PASSWORD:?run infra/new-env.sh}
      PREFECT_SERVER_DATABASE_DRIVER: postgresql+asyncpg
      PREFECT_SERVER_DATABASE_HOST: postgres
      PREFECT_SERVER_DATABASE_PORT: "5432"
      PREFECT_SERVER_DATABASE_NAME: prefect
      PREFECT_SERVER_DATABASE_USER: prefect
      PREFECT_SERVER_DATABASE_PASSWORD: ${POSTGRES_PASSWORD:?run infra/new-env.sh}
      # By default, any page open in the browser may call the API.
      PREFECT_SERVER_API_CORS_ALLOWED_ORIGINS: http://127.0.0.1:4200
      # In-memory leases are lost on a restart, which blocks their deployments permanently.
      PREFECT_SERVER_CONCURRENCY_LEASE_STORAGE: prefect.server.concurrency.lease_storage.filesystem
      PREFECT_SERVER_UI_API_URL: /api # relative, so it works under any host and port
      PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT: "false"
      # Prefect copies its UI at the start, by default into site-packages, which root owns.
      PREFECT_SERVER_UI_STATIC_DIRECTORY: /home/backnumber/ui
    ports: ["127.0.0.1:4200:4200"]
    volumes: ["prefect:/home/backnumber"]
    networks: [default, database]
    depends_on:
      postgres: {condition: service_healthy}
    healthcheck:
      <<: *health
      test: [CMD, python, -c, *fetch, "http://127.0.0.1:4200/api/ready"]

  prepare:
    <<: *backnumber
    restart: "no"
    command: [python, infra/prepare.py]
    environment: *prefect-client
    volumes: [*config]
    depends_on:
      prefect-server: {condition: service_healthy}
      seaweedfs: {condition: service_healthy}

  # No port is published: whoever reaches a scheduler can run code on its workers.
  dask-scheduler:
    <<: *backnumber
    command: [dask, scheduler, --host, 0.0.0.0, --port, "8786",
              --no-dashboard, --dashboard-address, "0.0.0.0:8787"]
    healthcheck:
      <<: *health
      test: [CMD, python, -c, *fetch, "http://127.0.0.1:8787/health"]

  dask-worker:
    <<: *backnumber
    # One thread, as the work holds the GIL. The nanny replaces a process that dies.
    # No memory limit, as one large scan may exceed it, and a paused worker would never resume.
    command: [dask, worker, "tcp://dask-scheduler:8786", --nthreads, "1", --nanny,
              --memory-limit, "0", --no-dashboard, --dashboard-address, "127.0.0.1:8790"]
    environment:
      <<: *s3-client
      OPENCV_FOR_THREADS_NUM: "1"
      # Keep freed page buffers for the next scan.
      MALLOC_TRIM_THRESHOLD_: "134217728"
      MALLOC_MMAP_THRESHOLD_: "33554432"
    deploy:
      replicas: ${DASK_WORKERS:-2}
    depends_on:
      dask-scheduler: {condition: service_healthy}
      seaweedfs: {condition: service_healthy}
    healthcheck:
      <<: *health
      test: [CMD, python, -c, *fetch, "http://127.0.0.1:8790/health"]

  prefect-worker:
    <<: *backnumber
    command: [prefect, worker, start, --pool, backnumber, --type, process,
              --install-policy, never, --with-healthcheck]
    environment:
      <<: *prefect-client
      PREFECT_WORKER_WEBSERVER_HOST: 0.0.0.0
      PREFECT_WORKER_WEBSERVER_PORT: "8080"
    volumes: [*config]
    depends_on:
      prepare: {condition: service_completed_successfully}
      dask-worker: {condition: service_healthy}
    healthcheck:
      <<: *health
      test: [CMD, python, -c, *fetch, "http://127.0.0.1:8080/health"]

networks:
  database: {internal: true}

volumes:
  postgres:
  prefect:
  seaweedfs:
