# A set-up that survives the loss of any one container: three Redis servers, three Sentinels, two servers and two proxies.
# `docker compose -f docker-compose.failover.yml up -d --build` serves http://localhost. It takes the same .env file as
# docker-compose.yml, and needs Linux, where the two proxies can share the machine's ports 80 and 443.

x-service: &service
  restart: unless-stopped
  logging:
    driver: local

x-redis: &redis
  <<: *service
  image: redis:7
  user: redis
  entrypoint: ["sh", "/redis.sh"]
  environment:
    NET: ${STORE_NET:-10.213.57}
    MAXMEMORY: ${REDIS_MAXMEMORY:-1gb}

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
  # A server that finds no primary yet exits, and is started again.
  depends_on: [sentinel-1, sentinel-2, sentinel-3]

x-settings: &settings
  TIDEKEEP_STORE: redis+sentinel://${STORE_NET:-10.213.57}.21,${STORE_NET:-10.213.57}.22,${STORE_NET:-10.213.57}.23/tidekeep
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

x-proxy: &proxy
  <<: *service
  image: caddy:2
  # Two containers cannot publish one port, but two Caddys can listen on it. They also see each player's own address.
  network_mode: host
  volumes:
    - ./deploy/Caddyfile:/etc/caddy/Caddyfile:ro
    - certificates:/data

x-proxy-settings: &proxy-settings
  SITE: ${TIDEKEEP_URL:-http://localhost}
  SERVER_A: 127.0.0.1:2568
  SERVER_B: 127.0.0.1:2569

services:
  redis-1:
    <<: *redis
    command: [redis, "1"]
    volumes: ["./deploy/redis.sh:/redis.sh:ro", "redis-1:/data"]
    networks:
      store:
        ipv4_address: ${STORE_NET:-10.213.57}.11

  redis-2:
    <<: *redis
    command: [redis, "2"]
    volumes: ["./deploy/redis.sh:/redis.sh:ro", "redis-2:/data"]
    networks:
      store:
        ipv4_address: ${STORE_NET:-10.213.57}.12

  redis-3:
    <<: *redis
    command: [redis, "3"]
    volumes: ["./deploy/redis.sh:/redis.sh:ro", "redis-3:/data"]
    networks:
      store:
        ipv4_address: ${STORE_NET:-10.213.57}.13

  sentinel-1:
    <<: *redis
    command: [sentinel, "1"]
    volumes: ["./deploy/redis.sh:/redis.sh:ro", "sentinel-1:/data"]
    networks:
      store:
        ipv4_address: ${STORE_NET:-10.213.57}.21

  sentinel-2:
    <<: *redis
    command: [sentinel, "2"]
    volumes: ["./deploy/redis.sh:/redis.sh:ro", "sentinel-2:/data"]
    networks:
      store:
        ipv4_address: ${STORE_NET:-10.213.57}.22

  sentinel-3:
    <<: *redis
    command: [sentinel, "3"]
    volumes: ["./deploy/redis.sh:/redis.sh:ro", "sentinel-3:/data"]
    networks:
      store:
        ipv4_address: ${STORE_NET:-10.213.57}.23

  server-a:
    <<: *server
    ports: ["127.0.0.1:2568:2567"]
    environment:
      <<: *settings
      TIDEKEEP_PUBLIC_URL: ${TIDEKEEP_URL:-http://localhost}/a

  server-b:
    <<: *server
    ports: ["127.0.0.1:2569:2567"]
    environment:
      <<: *settings
      TIDEKEEP_PUBLIC_URL: ${TIDEKEEP_URL:-http://localhost}/b

  proxy-1:
    <<: *proxy
    environment:
      <<: *proxy-settings
      HEALTH_PORT: "2571"

  proxy-2:
    <<: *proxy
    environment:
      <<: *proxy-settings
      HEALTH_PORT: "2572"

networks:
  front:
  # Only the servers and this machine can reach Redis, so it needs no password.
  store:
    internal: true
    ipam:
      config:
        - subnet: ${STORE_NET:-10.213.57}.0/24
          ip_range: ${STORE_NET:-10.213.57}.128/25

volumes:
  redis-1:
  redis-2:
  redis-3:
  sentinel-1:
  sentinel-2:
  sentinel-3:
  certificates:
