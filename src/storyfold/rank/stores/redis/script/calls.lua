-- The script's entry. ARGV[1] names the call, and ARGV[2] is its pass: for an ordinary call the
-- latest position that the caller has seen, and for the others the lease that the caller holds.

local FORMAT, LOG, LEASE = '1', BOARD .. ':log', BOARD .. ':lease'
local name, pass = ARGV[1], ARGV[2]
local stored = call('HMGET', BOARD, 'format', 'settings', 'state')
if stored[1] then
  if stored[1] ~= FORMAT then return redis.error_reply('NEWER format ' .. stored[1]) end
  use_settings(stored[2])
  local row = unpacked(stored[3])
  state = {
    latest = row[1], mark = row[2], identity = row[3], epoch = row[4], sequence = row[5],
    digest = row[6], logged = row[7], busy = row[8],
  }
end

local function save()
  write()
  call('HSET', BOARD, 'state', pack({
    state.latest, state.mark, state.identity, state.epoch, state.sequence, state.digest,
    state.logged, state.busy,
  }))
end

local function log(text)
  state.sequence = state.sequence + 1
  if state.logged then
    -- Each entry names the history that it follows, so that a fork in history is noticed.
    local before = state.digest
    state.digest = string.sub(redis.sha1hex(before .. text), 1, 16)
    local id = string.format('%d-%d', state.epoch, state.sequence)
    call('XADD', LOG, id, 'after', before, 'digest', state.digest, 'changes', text)
  end
end

local function applied(text)
  local outcomes = cjson.decode(text)
  for at, change in ipairs(outcomes) do outcomes[at] = changes[change[1]](unpack(change, 2)) end
  write()
  return outcomes
end

local function create(text, identity, epoch, logged, busy)
  call('HSET', BOARD, 'format', FORMAT, 'settings', text)
  state = {
    latest = 0, mark = 0, identity = identity, epoch = epoch, sequence = 0, digest = '',
    logged = logged, busy = busy,
  }
  save()
end

local function pairs_of(map)
  local flat = {}
  for key, value in pairs(map or {}) do flat[#flat + 1], flat[#flat + 2] = key, exact(value) end
  return flat
end

local function shown(item)
  local numbers = struct.pack(
    '<dBddBdddd', item.created or 0, item.fixed and 1 or 0, item.base, item.penalty,
    item.blocked and 1 or 0, item.touched, item.total, item.mass, item.newest
  )
  return {item.name, numbers, item.merged_into or '', pairs_of(item.spellings), pairs_of(item.voters)}
end

local function shown_state()
  return {stored[2], exact(state.latest), exact(state.mark)}
end

-- Calls that need no board.

if name == 'head' then
  if not state then return nil end
  return {
    stored[2], state.identity, state.epoch, state.sequence, state.digest, state.logged and 1 or 0,
    state.busy or '', call('EXISTS', ITEMS), ARGV[3] and call('XRANGE', LOG, ARGV[3], '+', 'COUNT', 200) or {},
  }
elseif name == 'create' then
  if not state then create(ARGV[3], ARGV[4], 1, false, false) end
  return 1
elseif name == 'release' then
  return call('GET', LEASE) == pass and call('DEL', LEASE)
end

-- Ordinary calls.

local leased = string.sub(pass, 1, 1) == 'L'
if leased then
  if call('GET', LEASE) ~= pass then return redis.error_reply('UNLEASED board') end
  call('PEXPIRE', LEASE, 10000)
elseif not state or state.busy or state.epoch * 1e12 + state.sequence < tonumber(pass) then
  return redis.error_reply('UNREADY board')
end

if name == 'apply' then
  local before = state.latest
  local outcomes = applied(ARGV[3])
  log(ARGV[3])
  if #outcomes > 1 or state.sequence % 16 == 0 or state.latest > before + 60 then sweep(32 + #outcomes) end
  save()
  outcomes[#outcomes + 1] = state.epoch * 1e12 + state.sequence
  return outcomes
elseif name == 'state' then
  return shown_state()
elseif name == 'page' then
  local now, start = max(tonumber(ARGV[3]), state.mark), 0
  if ARGV[5] then -- by rank, items that others move would be skipped. No name holds a NUL.
    call('ZADD', ORDER, ARGV[5], ARGV[6] .. '\0')
    start = call('ZRANK', ORDER, ARGV[6] .. '\0')
    call('ZREM', ORDER, ARGV[6] .. '\0')
  end
  local entries, items = call('ZRANGE', ORDER, start, start + ARGV[4] - 1, 'WITHSCORES'), {}
  for at = 1, #entries, 2 do
    local own = string.sub(entries[at], 9)
    local item = item_of(own, call('HGET', ITEMS, own))
    settle(item, now)
    items[#items + 1] = shown(item)
  end
  return {shown_state(), entries, items}
elseif name == 'tighten' then
  state.mark = max(state.mark, tonumber(ARGV[3]))
  for at = 4, #ARGV do take(ARGV[at]) end
  return save()
elseif name == 'items' then -- a slice of all by a cursor, or one by its name
  local found = ARGV[4] and {'0', {ARGV[4], call('HGET', ITEMS, ARGV[4])}}
    or call('HSCAN', ITEMS, ARGV[3], 'COUNT', 500)
  local items = {}
  for at = 1, #found[2], 2 do
    local item = found[2][at + 1] and item_of(found[2][at], found[2][at + 1])
    if item and (item.touched > horizon() or item.blocked) then items[#items + 1] = shown(item) end
  end
  return {found[1], items}
elseif name == 'ballots' then -- of the items named, the first from a cursor, until a slice is full
  local cursor, ballots, done = ARGV[3], {}, 0
  while 4 + done <= #ARGV and #ballots < 1000 do
    local found = call('HSCAN', VOTERS .. ARGV[4 + done], cursor, 'COUNT', 500)
    for at = 2, #found[2], 2 do
      for _, b in ipairs(unpacked(found[2][at])) do
        if b[2] > horizon() then ballots[#ballots + 1] = {ARGV[4 + done], b[1], exact(b[2]), b[3], b[4]} end
      end
    end
    cursor = found[1]
    if cursor == '0' then done = done + 1 end
  end
  return {cursor, done, ballots}
elseif name == 'trim' then
  return state.identity == ARGV[3] and call('XTRIM', LOG, 'MINID', ARGV[4])
end

-- Calls under the lease. While the board is busy, ordinary calls wait.

if name == 'freeze' then
  state.busy, state.logged = state.busy or 'frozen', state.logged or ARGV[3] == '1'
elseif name == 'sweep' then
  return sweep(200) and 1 or 0
elseif name == 'configure' then
  call('HSET', BOARD, 'settings', ARGV[3])
  log(ARGV[4])
elseif name == 'recount' then
  local found = call('HSCAN', ITEMS, ARGV[3], 'COUNT', 100)
  for at = 1, #found[2], 2 do
    local item = take(found[2][at])
    if item then recount(item) end
  end
  write()
  return found[1]
elseif name == 'restart' then
  create(ARGV[3], ARGV[4], tonumber(ARGV[5]), true, 'filling')
elseif name == 'wipe' then
  local found = call('SCAN', ARGV[3], 'MATCH', BOARD .. ':*', 'COUNT', 1000)
  for _, key in ipairs(found[2]) do
    if key ~= LEASE then call('UNLINK', key) end
  end
  return found[1]
elseif name == 'fill' then
  applied(ARGV[3])
elseif name == 'thaw' then
  state.busy = false
end
return save()
