# Settings are in .env, and baton.toml, its plugin files and the help articles in config/.
name: baton

x-baton: &baton
  build: .
  env_file: .env
  environment:
    REDIS_URL: redis://redis:6379
    BATON_CHECKPOINTER: core # so that a back-up restores on a server with no modules
    BATON_MODEL_DIR: /opt/model
    BATON_HOST: 0.0.0.0
    PORT: "3000"
  volumes:
    - ./config:/config:ro
    - cache:/home/baton/.cache
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  init: true
  restart: unless-stopped
  stop_grace_period: 60s
  depends_on:
    redis:
      condition: service_healthy
  healthcheck:
    test:
      - CMD
      - python
      - -c
      - import urllib.request; urllib.request.urlopen("http://127.0.0.1:3000/healthz")
    interval: 15s
    timeout: 5s
    start_period: 60s

services:
  web:
    <<: *baton
    command: [web]
    ports: ["127.0.0.1:3000:3000"]

  worker:
    <<: *baton
    command: [worker, --port, "3000"]

  # It publishes no port, so only these services reach it.
  redis:
    image: redis:8
    command: >-
      redis-server --appendonly yes --appendfsync always --maxmemory-policy noeviction
    volumes: [redis:/data]
    restart: unless-stopped
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 5s
      start_period: 60s

volumes:
  cache:
  redis:
