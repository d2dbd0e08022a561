// What the scripts share. Each is given every key that it uses, as a Cluster demands.
import { DISCONNECTED_LEASE_MS, LEASE_MS } from '../../../../shared/protocol/time.ts';
import { CONNECTED_CHANNEL } from './keys.ts';

/**
 * Redis undoes nothing when a script fails, so each one checks first, then writes data, then moves pointers.
 * A full Redis refuses a `grows` script whole, and still runs the others.
 */
const flags = { grows: '', frees: 'flags=allow-oom', reads: 'flags=no-writes' };
export const script = (kind: keyof typeof flags, body: string): string =>
  `#!lua ${flags[kind]}\nlocal call = redis.call\n${body}`;

/** Leases go by Redis's clock alone, so the servers' clocks need not agree. */
export const NOW = `
local function now()
  local time = call('TIME')
  return time[1] * 1000 + math.floor(time[2] / 1000)
end`;

/**
 * Needs the keys `leases` and `connected`. A busy process keeps its connection and a dead one does not, so only a
 * dead one's lease ends early.
 */
export const IS_LIVE = `${NOW}
local function listeners(process)
  return redis.pcall('PUBSUB', 'NUMSUB', '${CONNECTED_CHANNEL}' .. process)[2]
end
local function isLive(process)
  local left = tonumber(call('ZSCORE', leases, process) or 0) - now()
  if left <= 0 or left > ${LEASE_MS - DISCONNECTED_LEASE_MS} then return left > 0 end
  return call('SISMEMBER', connected, process) == 0 or listeners(process) ~= 0
end`;

/** Takes a change as `packChange` makes it. The script's last keys must be the `taskKeys`. */
export const CHANGE_TASK = `
local function changeTask(change)
  local kind, id, dueAt, data, claim = unpack(change)
  local due, tasks, claims = unpack(KEYS, #KEYS - (kind == 'effect' and 5 or 2))
  if claim ~= '' and call('HGET', claims, id) ~= claim then return end
  if claim == '' or dueAt == '' then call('HDEL', claims, id) end
  if dueAt == '' then
    call('ZREM', due, id)
    call('HDEL', tasks, id)
  else
    call('HSET', tasks, id, data)
    call('ZADD', due, dueAt, id)
  end
end`;
