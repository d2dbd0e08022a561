# Two servers on one Redis, behind a proxy. `docker compose up -d --build` serves http://localhost.
# For HTTPS on a domain that leads here, put TIDEKEEP_URL=https://play.example.com in a file named .env.

x-service: &service
  restart: unless-stopped
  logging:
    driver: local

x-server: &server
  <<: *service
  build: .
  init: true
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  # Time to save and hand on every world.
  stop_grace_period: 30s
  networks: [front, store]
  depends_on:
    redis:
      condition: service_healthy

x-settings: &settings
  TIDEKEEP_STORE: redis://redis:6379
  TIDEKEEP_TRUST_PROXY: "true"
  TIDEKEEP_URL: ${TIDEKEEP_URL:-http://localhost}
  # Without one, the admin routes are closed.
  TIDEKEEP_ADMIN_TOKEN: ${TIDEKEEP_ADMIN_TOKEN:-}
  # An empty one leaves the default.
  TIDEKEEP_CREATE_KEY: ${TIDEKEEP_CREATE_KEY:-}
  TIDEKEEP_MAX_ROOMS: ${TIDEKEEP_MAX_ROOMS:-}
  TIDEKEEP_MAX_LOAD: ${TIDEKEEP_MAX_LOAD:-}
  TIDEKEEP_MAX_STORE_MB: ${TIDEKEEP_MAX_STORE_MB:-}
  TIDEKEEP_LOG_LEVEL: ${TIDEKEEP_LOG_LEVEL:-}

services:
  redis:
    <<: *service
    image: redis:7
    command:
      - redis-server
      - --appendonly
      - "yes"
      - --appendfsync
      - always
      - --save
      - ""
      # At its ceiling Redis refuses writes. Without one it would be killed.
      - --maxmemory
      - ${REDIS_MAXMEMORY:-1gb}
      - --maxmemory-policy
      - noeviction
    volumes: ["redis:/data"]
    networks: [store]
    healthcheck:
      test: ["CMD-SHELL", "redis-cli ping | grep -q PONG"]
      interval: 2s
      timeout: 2s
      start_period: 2m

  server-a:
    <<: *server
    environment:
      <<: *settings
      TIDEKEEP_PUBLIC_URL: ${TIDEKEEP_URL:-http://localhost}/a

  server-b:
    <<: *server
    environment:
      <<: *settings
      TIDEKEEP_PUBLIC_URL: ${TIDEKEEP_URL:-http://localhost}/b

  proxy:
    <<: *service
    image: caddy:2
    ports: ["80:80", "443:443"]
    environment:
      SITE: ${TIDEKEEP_URL:-http://localhost}
      SERVER_A: server-a:2567
      SERVER_B: server-b:2567
    volumes:
      - ./deploy/Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data
    networks: [front]
    healthcheck:
      test: ["CMD", "wget", "-q", "-O", "/dev/null", "http://127.0.0.1:8080"]
      interval: 10s
      timeout: 2s

networks:
  # Without IPv6 here, Docker relays every IPv6 player from one address, and they all share its quota.
  front:
    enable_ipv6: true
    ipam:
      config:
        - subnet: fd74:6964:656b::/64
  # Only the servers can reach Redis, so it needs no password.
  store:
    internal: true

volumes:
  redis:
  certificates:
