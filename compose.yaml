# Storyfold with PostgreSQL and Redis. docs/deployment.md says how to start it.
name: storyfold

services:
  storyfold:
    build: .
    init: true
    restart: unless-stopped
    ports:
      - "127.0.0.1:8000:8000"
    # Other variables, such as STORYFOLD_TOKEN, TZ or HTTPS_PROXY, go into this file too.
    env_file: .env
    environment:
      STORYFOLD_DB: postgresql://storyfold@postgres/storyfold
      STORYFOLD_REDIS: redis://redis/0
      # Apart from the URL, where some characters would need escaping.
      PGPASSWORD: &password ${POSTGRES_PASSWORD:?put it in a file named .env}
    volumes:
      - storyfold:/data
    # The server takes up to 20 seconds to finish its requests and record the votes that wait.
    stop_grace_period: 30s
    depends_on:
      postgres:
        condition: service_healthy
      redis:
        condition: service_healthy

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: storyfold
      POSTGRES_PASSWORD: *password
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, since the image first runs a server on its socket alone, to set itself up.
      test: ["CMD", "pg_isready", "--host", "127.0.0.1", "--username", "storyfold"]
      interval: 5s
      start_period: 1m

  redis:
    image: redis:7
    restart: unless-stopped
    # It has no password, so publish no port of it.
    command: redis-server --appendonly yes --maxmemory-policy noeviction --protected-mode no
    volumes:
      - redis:/data
    healthcheck:
      test: ["CMD", "redis-cli", "ping"]
      interval: 5s
      start_period: 1m

volumes:
  storyfold:
  postgres:
  redis:
