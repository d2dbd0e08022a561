import { CHANGE_TASK, IS_LIVE, script } from './lua.ts';

const JOURNAL_PAGE_BYTES = 2 * 1024 * 1024;
/** Tiny chunks take time too, so each counts as this much more. */
const CHUNK_COST_BYTES = 512;

/** KEYS: as `worldKeys` gives them, then index keys, then task keys. ARGV: the id, then a request as JSON. */
const WORLD = `
local positions, fences, world, journal, infos, revisions, leases, connected = unpack(KEYS, 1, 8)
local FIRST_INDEX = 9
local id, request = ARGV[1], cjson.decode(ARGV[2])
local exists = call('HGET', positions, id)`;

/**
 * In a Cluster the leases are on other shards, so an owner counts as live unless the request says that it has lapsed.
 */
const READ = `${IS_LIVE}
local function liveOwner()
  local owner, process = unpack(call('HMGET', world, 'owner', 'process'))
  process = process or ''
  if not owner or process == request.lapsed or not (request.lapsed or isLive(process)) then return false, false end
  return owner, process
end

local function readChunks(after)
  local reply, start, size = {}, math.max(0, after + 1), 0
  while size < ${JOURNAL_PAGE_BYTES} do
    local chunks = call('XRANGE', journal, start, '+', 'COUNT', 16)
    if #chunks == 0 then return reply, 0 end
    for _, chunk in ipairs(chunks) do
      reply[#reply + 1] = { tonumber(chunk[1]:match('%d+')), chunk[2][2] }
      size = size + #chunk[2][2] + ${CHUNK_COST_BYTES}
    end
    start = '(' .. chunks[#chunks][1]
  end
  return reply, 1
end

local function read(parts)
  local head, headPosition, trimmedTo = unpack(call('HMGET', world, 'head', 'headPosition', 'trimmedTo'))
  local owner, process, list, chunks, hasMore = false, false, false, false, 0
  if parts.owner then owner, process = liveOwner() end
  if parts.infos == 'all' then list = call('HGETALL', infos)
  elseif parts.infos and head then list = { head, call('HGET', infos, head) } end
  if parts.chunksAfter then chunks, hasMore = readChunks(tonumber(parts.chunksAfter) or tonumber(headPosition) or 0) end
  local record = parts.record and call('HGET', world, 'record') or false
  local bytes = parts.bytes and call('HGET', revisions, parts.bytes == 'head' and (head or '') or parts.bytes) or false
  return { head, exists, trimmedTo, record, owner, process, list, bytes, chunks, hasMore }
end`;

/** More ARGV: the expected record, the new one, and a revision's info and bytes. Replies with a `WriteReply`. */
const WRITE = `${WORLD} ${READ}
if not exists then return { 0 } end
local expected, record, info, bytes = unpack(ARGV, 3, 6)
local inTheWay = false

local function isAllowed()
  local fence = call('HGET', fences, id)
  if request.ifFence and fence ~= request.ifFence then return false end
  if request.ifRecord and call('HGET', world, 'record') ~= expected then return false end
  if request.ifHead and tonumber(call('HGET', world, 'head')) ~= request.ifHead then return false end
  if request.ifFreeFor and fence ~= request.ifFreeFor then
    inTheWay = select(2, liveOwner())
    if inTheWay then return false end
  end
  if not request.revision then return true end
  for _, stored in ipairs(call('HKEYS', infos)) do
    if (tonumber(stored) or 0) >= request.revision.revision then return false end
  end
  return request.revision.position <= (tonumber(exists) or -1)
end

local function write()
  local trimmedTo = tonumber(call('HGET', world, 'trimmedTo'))
  if request.revision then
    call('HSET', revisions, request.revision.revision, bytes)
    call('HSET', infos, request.revision.revision, info)
  end
  if request.head then call('HSET', world, 'head', request.head.revision, 'headPosition', request.head.position) end
  if request.members then
    for i = FIRST_INDEX, FIRST_INDEX + request.added - 1 do call('SADD', KEYS[i], id) end
    for i = FIRST_INDEX + request.added, #KEYS do redis.pcall('SREM', KEYS[i], id) end
    call('HSET', world, 'record', record, 'members', request.members)
  end
  if request.owner then
    call('HSET', world, 'owner', request.owner.text, 'process', request.owner.processId)
    call('HSET', fences, id, request.owner.fence)
  elseif request.owner == false then
    call('HDEL', fences, id)
    call('HDEL', world, 'owner', 'process')
  end
  for _, revision in ipairs(request.dropRevisions or {}) do
    call('HDEL', infos, revision)
    call('HDEL', revisions, revision)
  end
  if request.trimTo and trimmedTo and request.trimTo > trimmedTo then
    call('HSET', world, 'trimmedTo', request.trimTo)
    redis.pcall('XTRIM', journal, 'MINID', request.trimTo + 1)
  end
end

local isWritten = isAllowed()
if isWritten then write() end
return { isWritten and 1 or 0, inTheWay, request.parts and read(request.parts) }`;

/**
 * KEYS: fences, positions, a journal for each write that has bytes, then task keys. ARGV: a flat JSON list of id,
 * fence, from, to and length for each write; then all their bytes; then, if any has tasks, a JSON list of a write's
 * number and a change for each.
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
local fences, positions = read(KEYS[1]), read(KEYS[2])
local verdicts, moved, offset, journals = {}, {}, 0, 0
for i = 1, #writes, 5 do
  local id, fence, from, to, length = unpack(writes, i, i + 4)
  local position, verdict = tonumber(positions[id]), 's'
  if length > 0 then journals = journals + 1 end
  if fences[id] ~= fence then verdict = 'f'
  elseif position == to then verdict = 'd'
  elseif position ~= from or to < from then verdict = 'g'
  else
    local digits = string.format('%d', to)
    -- A journal that refuses its chunk is damaged, and an error would fail every other world's write too.
    local added = length == 0 or redis.pcall('XADD', KEYS[2 + journals], digits, '', bytes:sub(offset + 1, offset + length))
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
  call('HSET', KEYS[2], unpack(moved, first, math.min(first + SLICE - 1, #moved)))
end
for _, task in ipairs(ARGV[3] and cjson.decode(ARGV[3]) or {}) do
  if verdicts[task[1]] == 's' then changeTask(task[2]) end
end
return table.concat(verdicts)`;

export const worldScripts = {
  /**
   * More ARGV: the record, then a number, an info and bytes for each revision, then a `to` and bytes for each chunk.
   */
  createWorld: script(
    'grows',
    `${WORLD} ${CHANGE_TASK}
    if exists then return 0 end
    local firstChunk = 4 + 3 * request.revisions
    for i = 4, firstChunk - 1, 3 do
      call('HSET', infos, ARGV[i], ARGV[i + 1])
      call('HSET', revisions, ARGV[i], ARGV[i + 2])
    end
    for i = firstChunk, #ARGV, 2 do call('XADD', journal, ARGV[i], '', ARGV[i + 1]) end
    call('HSET', world, 'record', ARGV[3], 'members', request.members, 'trimmedTo', request.trimmedTo,
      'head', request.head.revision, 'headPosition', request.head.position)
    for i = FIRST_INDEX, FIRST_INDEX + request.added - 1 do call('SADD', KEYS[i], id) end
    for _, change in ipairs(request.tasks) do changeTask(change) end
    call('HSET', positions, id, request.position)
    return 1`,
  ),

  readWorld: script('reads', `${WORLD} ${READ} return exists and read(request.parts)`),
  writeWorld: script('grows', WRITE),
  /** For a write that brings neither a record nor a revision. */
  tidyWorld: script('frees', WRITE),

  /** If the request does not name the world's index keys, it replies with them, so that they can be declared. */
  deleteWorld: script(
    'frees',
    `${WORLD} ${CHANGE_TASK}
    if not exists or (request.ifFence and call('HGET', fences, id) ~= request.ifFence) then return 0 end
    local members = call('TYPE', world).ok == 'hash' and call('HGET', world, 'members') or ''
    if members ~= request.members then return members end
    call('HDEL', fences, id)
    call('HDEL', positions, id)
    for i = FIRST_INDEX, FIRST_INDEX + request.removed - 1 do redis.pcall('SREM', KEYS[i], id) end
    call('DEL', world, journal, infos, revisions)
    changeTask(request.task)
    return 1`,
  ),

  commit: script('grows', COMMIT),
  /** For writes that all have `from` equal to `to`. */
  checkFences: script('reads', COMMIT),
};
