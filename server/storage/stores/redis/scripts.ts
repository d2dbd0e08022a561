import type { Redis } from 'ioredis';
import { DISCONNECTED_LEASE_MS, LEASE_MS } from '../../../../shared/protocol/time.ts';
import { CHANGE_TASK, IS_LIVE, NOW, script } from './lua.ts';
import { worldScripts } from './world-scripts.ts';

/**
 * KEYS: a hash. ARGV: a field, then its new value and the one that it must have. Each is `=` and a text, or `-` for
 * none.
 */
const SET_FIELD = `
local field, value, expected = unpack(ARGV)
local found = expected and call('HGET', KEYS[1], field)
if expected and expected ~= (found and '=' .. found or '-') then return 0 end
if value == '-' then call('HDEL', KEYS[1], field) else call('HSET', KEYS[1], field, value:sub(2)) end
return 1`;

const LEASES = `local leases, connected, processes = unpack(KEYS) ${IS_LIVE}
local function forget(process)
  call('ZREM', leases, process)
  call('SREM', connected, process)
  call('HDEL', processes, process)
end`;

const scripts = {
  ...worldScripts,

  setField: script('grows', SET_FIELD),
  /** For marks and removals, which a full Redis must still take. */
  tidyField: script('frees', SET_FIELD),

  /**
   * ARGV: a process's id and what it says of itself, then 1 if it has just connected. If then nobody has renewed a
   * lease for a while, it was Redis that was away, so every process gets the time to come back for its worlds.
   */
  heartbeat: script(
    'frees',
    `${LEASES}
    local process, info, isReturning = unpack(ARGV)
    local time = now()
    local renewed = time + ${LEASE_MS}
    if isReturning == '1' and #call('ZRANGEBYSCORE', leases, renewed - ${DISCONNECTED_LEASE_MS}, '+inf') == 0 then
      for _, other in ipairs(call('ZRANGEBYSCORE', leases, '-inf', '+inf')) do call('ZADD', leases, renewed, other) end
      call('DEL', connected)
    end
    call('ZADD', leases, renewed, process)
    call('HSET', processes, process, info)
    call(listeners(process) == 1 and 'SADD' or 'SREM', connected, process)
    for _, lapsed in ipairs(call('ZRANGEBYSCORE', leases, '-inf', time)) do forget(lapsed) end`,
  ),

  touch: script('frees', `call('SET', KEYS[1], '')`),

  retire: script('frees', `${LEASES} forget(ARGV[1])`),

  isLive: script('reads', `${LEASES} return isLive(ARGV[1]) and 1 or 0`),

  listProcesses: script(
    'reads',
    `${LEASES}
    local live = {}
    for _, process in ipairs(call('ZRANGEBYSCORE', leases, '-inf', '+inf')) do
      if isLive(process) then live[#live + 1] = call('HGET', processes, process) or nil end
    end
    return live`,
  ),

  changeTasks: script(
    'frees',
    `${CHANGE_TASK}
    for _, change in ipairs(cjson.decode(ARGV[1])) do changeTask(change) end`,
  ),

  /** Both of these take the keys of one kind of task, and reply with an id, a time and data for each. */
  claimTasks: script(
    'frees',
    `local due, tasks, claims = unpack(KEYS)
    local claim, dueBy, dueAgain, most = unpack(ARGV)
    local found, reply = call('ZRANGEBYSCORE', due, '-inf', dueBy, 'WITHSCORES', 'LIMIT', 0, most), {}
    for i = 1, #found, 2 do
      call('ZADD', due, dueAgain, found[i])
      call('HSET', claims, found[i], claim)
      reply[#reply + 1] = { found[i], found[i + 1], call('HGET', tasks, found[i]) or '' }
    end
    return reply`,
  ),

  readTasks: script(
    'reads',
    `local due, tasks = unpack(KEYS)
    local reply = {}
    for _, id in ipairs(ARGV) do
      local dueAt = call('ZSCORE', due, id)
      if dueAt then reply[#reply + 1] = { id, dueAt, call('HGET', tasks, id) or '' } end
    end
    return reply`,
  ),

  /** See `Layout`. Replies with the number of servers that are in the way. */
  upgradeLayout: script(
    'frees',
    `${NOW}
    local layout, oldPositions, oldLeases, positions, processes = unpack(KEYS)
    local version, note = unpack(ARGV)
    if tonumber(call('GET', layout) or 0) >= tonumber(version) then return 0 end
    if call('TYPE', oldLeases).ok == 'zset' then
      local running = #call('ZRANGEBYSCORE', oldLeases, now(), '+inf')
      if running > 0 then return running end
      call('DEL', processes)
    end
    if call('TYPE', oldPositions).ok == 'hash' then call('RENAME', oldPositions, positions) end
    call('SET', oldPositions, note)
    call('SET', oldLeases, note)
    call('SET', layout, version)
    return 0`,
  ),

  /** ARGV: commands as JSON lists. Replies with a 1 for each that this user may run, and otherwise a 0. */
  checkRights: script(
    'reads',
    `local reply = {}
    for i, command in ipairs(ARGV) do reply[i] = redis.acl_check_cmd(unpack(cjson.decode(command))) and 1 or 0 end
    return reply`,
  ),
};

export type ScriptName = keyof typeof scripts;
export type Argument = string | number | Buffer;

/** What to send, and about how large it is. */
export interface Call<Reply> {
  (redis: Redis): Promise<Reply>;
  sentBytes?: number;
}

export function defineScripts(redis: Redis): void {
  for (const [name, lua] of Object.entries(scripts)) redis.defineCommand(name, { lua });
}

/** Strings come back as buffers. */
export function run<Reply>(name: ScriptName, keys: string[], args: Argument[] = []): Call<Reply> {
  type Commands = Record<`${ScriptName}Buffer`, (args: Argument[]) => Promise<Reply>>;
  const call = (redis: Redis) =>
    (redis as Redis & Commands)[`${name}Buffer`]([keys.length, ...keys, ...args]);
  call.sentBytes = args.reduce<number>((sum, arg) => sum + (typeof arg === 'number' ? 0 : arg.length), 0);
  return call;
}
