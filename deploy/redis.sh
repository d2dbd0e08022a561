#!/bin/sh
# Starts one Redis or one Sentinel of docker-compose.failover.yml: `redis.sh redis|sentinel N`, in its own folder.
# Redis N has the address $NET.1N and Sentinel N has $NET.2N. They use no host names, because the name of a stopped
# container does not resolve, and a Sentinel stalls on that.
#
# Each writes its configuration only once. Sentinels then rewrite it at each failover, so a role outlives a restart.
set -eu

primary_by_sentinels() {
  for n in 1 2 3; do
    timeout 1 redis-cli -h "$NET.2$n" -p 26379 sentinel get-master-addr-by-name tidekeep 2>/dev/null | head -n 1
  done | grep -m 1 "^$NET" || true
}

if [ "$1" = redis ]; then
  address=$NET.1$2
  if [ ! -f redis.conf ]; then
    # A primary that has lost its volume waits to be replaced. If it came back empty, its replicas would copy that.
    while primary=$(primary_by_sentinels) && [ "$primary" = "$address" ]; do sleep 1; done
    primary=${primary:-$NET.11}
    if [ "$primary" = "$address" ]; then : > redis.conf; else echo "replicaof $primary 6379" > redis.conf; fi
  fi
  # At its ceiling Redis refuses writes. Without one it would be killed.
  exec redis-server redis.conf --bind "$address" --replica-announce-ip "$address" --protected-mode no \
    --appendonly yes --appendfsync always --save '' --repl-diskless-sync-delay 0 \
    --maxmemory "$MAXMEMORY" --maxmemory-policy noeviction
fi

if [ ! -f sentinel.conf ]; then
  # It starts only once the primary has all its replicas, since it looks for new ones just every 10 s.
  until primary=$(primary_by_sentinels) && [ -n "$primary" ]; do
    primary=$NET.11
    if timeout 1 redis-cli -h "$primary" info replication 2>/dev/null | grep -q connected_slaves:2; then break; fi
    sleep 0.2
  done
  cat > sentinel.conf <<END
bind $NET.2$2
protected-mode no
sentinel announce-ip $NET.2$2
sentinel monitor tidekeep $primary 6379 2
sentinel down-after-milliseconds tidekeep 2000
sentinel failover-timeout tidekeep 5000
END
fi
exec redis-server sentinel.conf --sentinel
