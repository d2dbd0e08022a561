import { DISCONNECTED_LEASE_MS, LEASE_MS } from '../../../../shared/protocol/time.ts';

export const LAYOUT_VERSION = 1;

/** Those that end in a colon take an id. They are short because every write repeats them on disk. */
export const keys = {
  layout: 'tk:layout',
  /** Hash: what the store says of itself. */
  marks: 'tk:marks',
  /** Hash: player id to record. */
  players: 'tk:players',
  /** Hash: world id to the end of its journal. Its fields are the list of worlds. */
  positions: 'tk:positions',
  /** Hash: world id to its owner's fence. Apart from the world, so that one read checks a whole commit. */
  fences: 'tk:fences',
  /** Sorted set: process id by the time at which its lease lapses. */
  leases: 'tk:leases',
  /** Hash: process id to what it last said of itself. */
  processes: 'tk:processes',
  /** A channel to which a server subscribes, and a key that says that it did at its last heartbeat. */
  connected: 'tk:c:',
  /** Hash: record, indexKeys, head, headPosition, trimmedTo, owner and process. */
  world: 'tk:w:',
  /** Stream: chunks, with their `to` as id. */
  journal: 'tk:j:',
  /** Hashes: revision number to its info, and to its bytes. */
  infos: 'tk:i:',
  revisions: 'tk:r:',
  /** Set: the worlds of one player, or with one tag. */
  index: 'tk:m:',
  /** For each kind of task. Sorted set: id by when it is due. Hashes: id to its data, and to its claim. */
  due: 'tk:due:',
  tasks: 'tk:tasks:',
  claims: 'tk:claims:',
};

/**
 * Redis undoes nothing when a script fails, so each one checks first, then writes data, then moves pointers.
 * A full Redis refuses a `grows` script whole, and still runs the others.
 */
const flags = { grows: '', frees: 'flags=allow-oom', reads: 'flags=no-writes' };
const script = (kind: keyof typeof flags, body: string) =>
  `#!lua ${flags[kind]}\nlocal call = redis.call\n${body}`;

const WORLD = `
local id = ARGV[1]
local world, journal = '${keys.world}' .. id, '${keys.journal}' .. id
local infos, revisions = '${keys.infos}' .. id, '${keys.revisions}' .. id
local exists = call('HGET', '${keys.positions}', id)
local position = tonumber(exists)`;

/** Leases go by Redis's clock alone, so the servers' clocks need not agree. */
const NOW = `
local time = call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)`;

/** A busy process keeps its connection and a dead one does not, so only a dead one's lease ends early. */
const IS_LIVE = `${NOW}
local function isLive(process)
  local left = tonumber(call('ZSCORE', '${keys.leases}', process) or 0) - now
  if left <= 0 or left > ${LEASE_MS - DISCONNECTED_LEASE_MS} then return left > 0 end
  local connected = '${keys.connected}' .. process
  return call('EXISTS', connected) == 0 or redis.pcall('PUBSUB', 'NUMSUB', connected)[2] ~= 0
end`;

const LIVE_OWNER = `${IS_LIVE}
local owner, process = unpack(call('HMGET', world, 'owner', 'process'))
if owner and not isLive(process or '') then owner = false end`;

/** Takes the world's index keys, with spaces between them. The field `members` remembers them. */
const SET_INDEX = `
local function setIndex(indexKeys)
  for key in string.gmatch(call('HGET', world, 'members') or '', '%S+') do
    redis.pcall('SREM', '${keys.index}' .. key, id)
  end
  for key in string.gmatch(indexKeys, '%S+') do call('SADD', '${keys.index}' .. key, id) end
  call('HSET', world, 'members', indexKeys)
end`;

/** Takes a change as `packChange` makes it. */
const CHANGE_TASK = `
local function changeTask(change)
  local kind, id, dueAt, data, claim = unpack(change)
  local due, tasks, claims = '${keys.due}' .. kind, '${keys.tasks}' .. kind, '${keys.claims}' .. kind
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

/**
 * ARGV: a flat JSON list of id, fence, from, to and length for each write; then all their bytes; then, if any has
 * tasks, a JSON list of a write's number and a change for each.
 */
const COMMIT = `${CHANGE_TASK}
local writes, bytes = cjson.decode(ARGV[1]), ARGV[2]
local ids = {}
for i = 1, #writes, 5 do ids[#ids + 1] = writes[i] end
-- Lua unpacks only so many values at once.
local SLICE = 2000
local function read(key)
  local values = {}
  for first = 1, #ids, SLICE do
    local slice = call('HMGET', key, unpack(ids, first, math.min(first + SLICE - 1, #ids)))
    for i = 1, #slice do values[ids[first + i - 1]] = slice[i] end
  end
  return values
end
local fences, positions = read('${keys.fences}'), read('${keys.positions}')
local verdicts, moved, offset = {}, {}, 0
for i = 1, #writes, 5 do
  local id, fence, from, to, length = unpack(writes, i, i + 4)
  local position, verdict = tonumber(positions[id]), 's'
  if fences[id] ~= fence then verdict = 'f'
  elseif position == to then verdict = 'd'
  elseif position ~= from or to < from then verdict = 'g'
  else
    local digits = string.format('%d', to)
    -- A journal that refuses its chunk is damaged, and an error would fail every other world's write too.
    local added = length == 0 or redis.pcall('XADD', '${keys.journal}' .. id, digits, '', bytes:sub(offset + 1, offset + length))
    if type(added) == 'table' then verdict = 'g'
    else
      positions[id] = to
      moved[#moved + 1] = id
      moved[#moved + 1] = digits
    end
  end
  verdicts[#verdicts + 1] = verdict
  offset = offset + length
end
for first = 1, #moved, SLICE do
  call('HSET', '${keys.positions}', unpack(moved, first, math.min(first + SLICE - 1, #moved)))
end
for _, task in ipairs(ARGV[3] and cjson.decode(ARGV[3]) or {}) do
  if verdicts[task[1]] == 's' then changeTask(task[2]) end
end
return table.concat(verdicts)`;

const JOURNAL_PAGE_BYTES = 2 * 1024 * 1024;
/** Tiny chunks take time too, so each counts as this much more. */
const CHUNK_COST_BYTES = 512;

export const scripts = {
  layout: script(
    'frees',
    `call('SET', '${keys.layout}', ${LAYOUT_VERSION}, 'NX')
    return call('GET', '${keys.layout}')`,
  ),

  nameStore: script('frees', `call('HSETNX', '${keys.marks}', 'id', ARGV[1])`),

  deletePlayer: script(
    'frees',
    `if call('EXISTS', '${keys.index}' .. ARGV[1]) == 1 then return 0 end
    call('HDEL', '${keys.players}', ARGV[1])
    return 1`,
  ),

  createWorld: script(
    'grows',
    `${WORLD} ${SET_INDEX} ${CHANGE_TASK}
    if exists then return 0 end
    local record, indexKeys, head, headPosition, trimmedTo, ending, tasks, revisionCount = unpack(ARGV, 2, 9)
    local firstChunk = 10 + 3 * revisionCount
    for i = 10, firstChunk - 1, 3 do
      call('HSET', infos, ARGV[i], ARGV[i + 1])
      call('HSET', revisions, ARGV[i], ARGV[i + 2])
    end
    for i = firstChunk, #ARGV, 2 do call('XADD', journal, ARGV[i], '', ARGV[i + 1]) end
    call('HSET', world, 'record', record, 'head', head, 'headPosition', headPosition, 'trimmedTo', trimmedTo)
    setIndex(indexKeys)
    for _, change in ipairs(cjson.decode(tasks)) do changeTask(change) end
    call('HSET', '${keys.positions}', id, ending)
    return 1`,
  ),

  getWorld: script(
    'reads',
    `${WORLD} ${LIVE_OWNER}
    if not exists then return false end
    local record, head = unpack(call('HMGET', world, 'record', 'head'))
    return { record, head, call('HGET', infos, head or ''), exists, owner }`,
  ),

  getRecord: script(
    'reads',
    `${WORLD}
    return exists and (call('HGET', world, 'record') or '')`,
  ),

  replaceRecord: script(
    'grows',
    `${WORLD} ${SET_INDEX}
    local expected, record, indexKeys = unpack(ARGV, 2)
    if call('HGET', world, 'record') ~= expected then return 0 end
    call('HSET', world, 'record', record)
    setIndex(indexKeys)
    return 1`,
  ),

  deleteWorld: script(
    'frees',
    `${WORLD} ${SET_INDEX} ${CHANGE_TASK}
    if not exists or (ARGV[2] and call('HGET', '${keys.fences}', id) ~= ARGV[2]) then return 0 end
    call('HDEL', '${keys.fences}', id)
    call('HDEL', '${keys.positions}', id)
    if call('TYPE', world).ok == 'hash' then setIndex('') end
    call('DEL', world, journal, infos, revisions)
    changeTask({ 'wake', id, '', '', '' })
    return 1`,
  ),

  heartbeat: script(
    'frees',
    `${NOW}
    call('ZADD', '${keys.leases}', now + ${LEASE_MS}, ARGV[1])
    call('HSET', '${keys.processes}', ARGV[1], ARGV[2])
    local connected = '${keys.connected}' .. ARGV[1]
    if redis.pcall('PUBSUB', 'NUMSUB', connected)[2] == 1 then call('SET', connected, '', 'PX', ${LEASE_MS})
    else call('DEL', connected) end
    for _, lapsed in ipairs(call('ZRANGEBYSCORE', '${keys.leases}', '-inf', now)) do
      call('ZREM', '${keys.leases}', lapsed)
      call('HDEL', '${keys.processes}', lapsed)
    end`,
  ),

  retire: script(
    'frees',
    `call('ZREM', '${keys.leases}', ARGV[1])
    call('DEL', '${keys.connected}' .. ARGV[1])
    call('HDEL', '${keys.processes}', ARGV[1])`,
  ),

  listProcesses: script(
    'reads',
    `${IS_LIVE}
    local live = {}
    for _, process in ipairs(call('ZRANGE', '${keys.leases}', 0, -1)) do
      if isLive(process) then live[#live + 1] = process end
    end
    return #live > 0 and call('HMGET', '${keys.processes}', unpack(live)) or {}`,
  ),

  acquire: script(
    'frees',
    `${WORLD} ${LIVE_OWNER}
    local taker, takerProcess, fence, force = unpack(ARGV, 2)
    if not position then return false end
    if owner and force == '0' and call('HGET', '${keys.fences}', id) ~= fence then return owner end
    call('HSET', '${keys.fences}', id, fence)
    call('HSET', world, 'owner', taker, 'process', takerProcess)
    return taker`,
  ),

  release: script(
    'frees',
    `${WORLD}
    if call('HGET', '${keys.fences}', id) ~= ARGV[2] then return end
    call('HDEL', '${keys.fences}', id)
    call('HDEL', world, 'owner', 'process')`,
  ),

  commit: script('grows', COMMIT),
  /** For writes that all have `from` equal to `to`. */
  checkFences: script('reads', COMMIT),

  /** It stops after a page, so that a long journal holds up no commit. The third value says whether more follow. */
  readJournal: script(
    'reads',
    `${WORLD}
    if not exists then return false end
    local reply, start, size = { call('HGET', world, 'trimmedTo'), exists, 1 }, ARGV[2], 0
    while size < ${JOURNAL_PAGE_BYTES} do
      local chunks = call('XRANGE', journal, start, '+', 'COUNT', 16)
      if #chunks == 0 then
        reply[3] = 0
        break
      end
      for _, chunk in ipairs(chunks) do
        reply[#reply + 1] = tonumber(chunk[1]:match('%d+'))
        reply[#reply + 1] = chunk[2][2]
        size = size + #chunk[2][2] + ${CHUNK_COST_BYTES}
      end
      start = '(' .. chunks[#chunks][1]
    end
    return reply`,
  ),

  changeTasks: script(
    'frees',
    `${CHANGE_TASK}
    for _, change in ipairs(cjson.decode(ARGV[1])) do changeTask(change) end`,
  ),

  /** Both of these reply with an id, a time and data for each task. */
  claimTasks: script(
    'frees',
    `local kind, claim, dueBy, dueAgain, most = unpack(ARGV)
    local due, reply = call('ZRANGEBYSCORE', '${keys.due}' .. kind, '-inf', dueBy, 'WITHSCORES', 'LIMIT', 0, most), {}
    for i = 1, #due, 2 do
      call('ZADD', '${keys.due}' .. kind, dueAgain, due[i])
      call('HSET', '${keys.claims}' .. kind, due[i], claim)
      reply[#reply + 1] = { due[i], due[i + 1], call('HGET', '${keys.tasks}' .. kind, due[i]) or '' }
    end
    return reply`,
  ),

  readTasks: script(
    'reads',
    `local kind, reply = ARGV[1], {}
    for i = 2, #ARGV do
      local dueAt = call('ZSCORE', '${keys.due}' .. kind, ARGV[i])
      if dueAt then reply[#reply + 1] = { ARGV[i], dueAt, call('HGET', '${keys.tasks}' .. kind, ARGV[i]) or '' } end
    end
    return reply`,
  ),

  putRevision: script(
    'grows',
    `${WORLD}
    local fence, number, at, becomesHead, info, bytes = unpack(ARGV, 2)
    if call('HGET', '${keys.fences}', id) ~= fence then return 'f' end
    if call('HEXISTS', infos, number) == 1 then return 'd' end
    if not position or tonumber(at) > position then return 'g' end
    for _, stored in ipairs(call('HKEYS', infos)) do
      if tonumber(stored) > tonumber(number) then return 'g' end
    end
    call('HSET', revisions, number, bytes)
    call('HSET', infos, number, info)
    if becomesHead == '1' then call('HSET', world, 'head', number, 'headPosition', at) end
    return 's'`,
  ),

  prune: script(
    'frees',
    `${WORLD}
    if not position then return end
    local head, headPosition, trimmedTo = unpack(call('HMGET', world, 'head', 'headPosition', 'trimmedTo'))
    for i = 3, #ARGV do
      if tonumber(head) and ARGV[i] ~= head then
        call('HDEL', infos, ARGV[i])
        call('HDEL', revisions, ARGV[i])
      end
    end
    local to = math.min(tonumber(ARGV[2]), tonumber(headPosition) or 0)
    if to <= (tonumber(trimmedTo) or to) then return end
    call('HSET', world, 'trimmedTo', to)
    call('XTRIM', journal, 'MINID', to + 1)`,
  ),
};

export type ScriptName = keyof typeof scripts;
