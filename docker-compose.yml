# A Temporal cluster for a team. See docs/teams.md. It has no authentication: keep it on a network that you trust.
name: ouroboros

x-database-password: &database-password ${POSTGRES_PASSWORD:-temporal}
x-namespace: &namespace ${OUROBOROS_NAMESPACE:-ouroboros}
x-job: &job
  image: temporalio/admin-tools:1.31.0
  restart: on-failure:5
  volumes: [./docker:/scripts:ro]

services:
  postgres:
    image: postgres:16.10
    restart: unless-stopped
    environment:
      POSTGRES_USER: temporal
      POSTGRES_PASSWORD: *database-password
    volumes: [postgres:/var/lib/postgresql/data]
    networks: [database]
    healthcheck:
      # By TCP, because the server that initialises the volume listens on its socket alone.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=temporal]
      interval: 5s
      retries: 30

  schema:
    <<: *job
    entrypoint: [/bin/sh, /scripts/schema.sh]
    environment:
      SQL_PASSWORD: *database-password
    networks: [database]
    depends_on:
      postgres: { condition: service_healthy }

  temporal:
    image: temporalio/server:1.31.0
    restart: unless-stopped
    environment:
      DB: postgres12
      DB_PORT: 5432
      POSTGRES_SEEDS: postgres
      POSTGRES_USER: temporal
      POSTGRES_PWD: *database-password
      BIND_ON_IP: 0.0.0.0
      DYNAMIC_CONFIG_FILE_PATH: /etc/temporal/config/dynamicconfig/ouroboros.yml
    volumes: [./docker/dynamic-config.yml:/etc/temporal/config/dynamicconfig/ouroboros.yml:ro]
    networks: [default, database]
    ports: ["${OUROBOROS_BIND:-127.0.0.1}:7233:7233"]
    depends_on:
      schema: { condition: service_completed_successfully }
    healthcheck:
      test: [CMD, nc, -z, 127.0.0.1, "7233"]
      interval: 5s
      retries: 30

  namespace:
    <<: *job
    entrypoint: [/bin/sh, /scripts/namespace.sh]
    environment:
      TEMPORAL_ADDRESS: temporal:7233
      TEMPORAL_NAMESPACE: *namespace
    depends_on:
      temporal: { condition: service_healthy }

  ui:
    image: temporalio/ui:2.49.1
    restart: unless-stopped
    environment:
      TEMPORAL_ADDRESS: temporal:7233
      TEMPORAL_DEFAULT_NAMESPACE: *namespace
    ports: ["${OUROBOROS_BIND:-127.0.0.1}:8233:8080"]
    depends_on:
      namespace: { condition: service_completed_successfully }
    healthcheck:
      test: [CMD, nc, -z, 127.0.0.1, "8080"]
      interval: 10s
      retries: 12

  worker:
    profiles: [worker]
    build:
      context: .
      args:
        HARNESS_PACKAGES: ${OUROBOROS_HARNESS_PACKAGES:-}
    restart: unless-stopped
    init: true
    # With no OUROBOROS_ALLOW the worker refuses to start, and says why.
    command:
      - worker
      - --pool=${OUROBOROS_POOL:-team}
      - --allow=${OUROBOROS_ALLOW:-}
      - --slots=${OUROBOROS_SLOTS:-1}
    environment:
      TEMPORAL_ADDRESS: temporal:7233
      TEMPORAL_NAMESPACE: *namespace
      OUROBOROS_METRICS_ADDRESS: 0.0.0.0:9464
    # Its clones, and its logins to git and to the harnesses.
    volumes: [worker:/home/node]
    ports: ["${OUROBOROS_BIND:-127.0.0.1}:9464:9464"]
    depends_on:
      namespace: { condition: service_completed_successfully }
    healthcheck:
      test: [CMD, node, --eval, "fetch('http://127.0.0.1:9464/metrics')"]
      interval: 30s
      start_period: 30s

networks:
  # No agent can reach the database.
  database: { internal: true }

volumes:
  postgres:
  worker:
