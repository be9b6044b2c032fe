# The daemon, Redis and any number of workers. See docs/server.md.
#   QUAKE2=/srv/quake2 docker compose up -d --scale worker=2
name: fragreel

x-fragreel: &fragreel
  build: .
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  volumes:
    - data:/data
    - ./deploy/fragreel.toml:/etc/fragreel/fragreel.toml:ro
    - type: bind
      source: ${QUAKE2:?set QUAKE2 to the folder that holds baseq2 or baseaq}
      target: /quake2
      read_only: true

services:
  daemon:
    <<: *fragreel
    command: [fragreel, serve]
    environment:
      FRAGREEL_GTV: ${FRAGREEL_GTV:-}
      FRAGREEL_GTV_PASSWORD: ${FRAGREEL_GTV_PASSWORD:-}
      FRAGREEL_DISCORD_WEBHOOK: ${FRAGREEL_DISCORD_WEBHOOK:-}
      FRAGREEL_ADDRESS: ${FRAGREEL_ADDRESS:-}
      FRAGREEL_ALERT_WEBHOOK: ${FRAGREEL_ALERT_WEBHOOK:-}
    ports:
      - ${FRAGREEL_LISTEN:-127.0.0.1:8080}:8080
    extra_hosts:
      - host.docker.internal:host-gateway
    stop_grace_period: 30s
    depends_on:
      redis: {condition: service_healthy}
    healthcheck:
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8080/healthz', timeout=8)"]
      interval: 15s
      timeout: 10s
      start_period: 60s

  worker:
    <<: *fragreel
    command: [fragreel, worker]
    # A low priority counts only inside a container. This weight, against the usual 1024, counts outside.
    cpu_shares: 32
    depends_on:
      daemon: {condition: service_healthy}
    healthcheck:
      test: [CMD, fragreel, worker, --check]
      interval: 60s
      timeout: 45s
      start_period: 60s

  redis:
    image: redis:7-alpine
    # It holds only the names of orders, which the daemon sends again if they are lost.
    command: [redis-server, --save, "", --appendonly, "no"]
    user: redis
    restart: unless-stopped
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 10s
      timeout: 5s

volumes:
  data:
