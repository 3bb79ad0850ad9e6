-- The script's entry. ARGV[1] names the call, and ARGV[2] is its pass: for an ordinary call the
-- latest position that the caller has seen, and for the others the lease that the caller holds.
-- The call's own arguments follow. The calls are branches and not functions, since Redis would
-- make every function anew on each run.

local FORMAT = '1'
local LOG, LEASE = BOARD .. ':log', BOARD .. ':lease'
local LEASE_MILLISECONDS = 10000
local FIRST_ARGUMENT = 3
local SCAN_END = '0'
local ORDER_PREFIX_BYTES = 8

local call_name, pass = ARGV[1], ARGV[2]
local format, settings_json, packed_state = unpack(call('HMGET', BOARD, 'format', 'settings', 'state'))
if format then
  if format ~= FORMAT then return redis.error_reply('NEWER format ' .. format) end
  use_settings(settings_json)
  local row = from_msgpack(packed_state)
  state = {
    latest = row[1], bounds_time = row[2],
    identity = row[3], epoch = row[4], sequence = row[5], digest = row[6],
    logged = row[7],
    busy = row[8], -- false, 'frozen' or 'filling'
  }
end

local function save()
  write()
  call('HSET', BOARD, 'state', to_msgpack({
    state.latest, state.bounds_time,
    state.identity, state.epoch, state.sequence, state.digest,
    state.logged,
    state.busy,
  }))
end

-- The epoch and the sequence as one number, which rises with each change and each refill.
local function position()
  return state.epoch * 1e12 + state.sequence
end

local function log(changes_json)
  state.sequence = state.sequence + 1
  if state.logged then
    -- Each entry names the history that it follows, so that a fork in history is noticed.
    local before = state.digest
    state.digest = string.sub(redis.sha1hex(before .. changes_json), 1, 16)
    local id = string.format('%d-%d', state.epoch, state.sequence)
    call('XADD', LOG, id, 'after', before, 'digest', state.digest, 'changes', changes_json)
  end
end

-- Gives each change's outcome.
local function apply(changes_json)
  local outcomes = {}
  for index, change in ipairs(cjson.decode(changes_json)) do
    local kind = change[1]
    outcomes[index] = changes[kind](unpack(change, 2))
  end
  write()
  return outcomes
end

local function create(json, identity, epoch, logged, busy)
  call('HSET', BOARD, 'format', FORMAT, 'settings', json)
  state = {
    latest = 0, bounds_time = 0,
    identity = identity, epoch = epoch, sequence = 0, digest = '',
    logged = logged,
    busy = busy,
  }
  save()
end

-- Calls that need no board.

if call_name == 'status' then
  if not state then return nil end
  local first_entry_id = unpack(ARGV, FIRST_ARGUMENT)
  local entries = first_entry_id and call('XRANGE', LOG, first_entry_id, '+', 'COUNT', 200) or {}
  return {
    settings_json, state.identity, state.epoch, state.sequence, state.digest,
    state.logged and 1 or 0, state.busy or '', call('EXISTS', ITEMS), entries,
  }

elseif call_name == 'create' then
  local json, identity = unpack(ARGV, FIRST_ARGUMENT)
  if not state then create(json, identity, 1, false, false) end
  return 1

elseif call_name == 'release' then
  return call('GET', LEASE) == pass and call('DEL', LEASE)
end

-- Ordinary calls.

local pass_is_lease = string.sub(pass, 1, 1) == 'L'
if pass_is_lease then
  if call('GET', LEASE) ~= pass then return redis.error_reply('UNLEASED board') end
  call('PEXPIRE', LEASE, LEASE_MILLISECONDS)
elseif not state or state.busy or position() < tonumber(pass) then
  return redis.error_reply('UNREADY board')
end

if call_name == 'apply' then -- gives the outcomes, and then the new position
  local changes_json = ARGV[FIRST_ARGUMENT]
  local latest_before = state.latest
  local reply = apply(changes_json)
  local applied = #reply
  log(changes_json)
  -- A single change looks for what has expired only now and then, or after a quiet minute.
  if applied > 1 or state.sequence % 16 == 0 or state.latest > latest_before + 60 then
    delete_expired(32 + applied)
  end
  save()
  reply[applied + 1] = position()
  return reply
end

-- The other ordinary calls, which mostly read. Their functions are made here, to spare a vote that.

local function keys_and_values(map)
  local flat = {}
  if map then
    for key, value in pairs(map) do
      flat[#flat + 1] = key
      flat[#flat + 1] = exact_text(value)
    end
  end
  return flat
end

local function item_reply(item)
  local numbers = struct.pack(
    '<dBddBdddd', item.created or 0, item.created_given and 1 or 0, item.base_points, item.penalty,
    item.blocked and 1 or 0, item.last_active, item.total, item.faded_total, item.newest
  )
  return {
    item.name, numbers, item.merged_into or '',
    keys_and_values(item.spellings), keys_and_values(item.voters),
  }
end

local function state_reply()
  return {settings_json, exact_text(state.latest), exact_text(state.bounds_time)}
end

if call_name == 'state' then
  return state_reply()

elseif call_name == 'page' then
  local asked_time, page_size, last_score, last_member = unpack(ARGV, FIRST_ARGUMENT)
  local now = max(tonumber(asked_time), state.bounds_time)
  local start = 0
  if last_score then
    -- By rank, items that others move would be skipped. So the rank is that of a member put just
    -- after the last one: no name holds a NUL.
    local marker = last_member .. '\0'
    call('ZADD', ORDER, last_score, marker)
    start = call('ZRANK', ORDER, marker)
    call('ZREM', ORDER, marker)
  end
  local members_and_scores = call('ZRANGE', ORDER, start, start + page_size - 1, 'WITHSCORES')
  local items = {}
  for index = 1, #members_and_scores, 2 do
    local name = string.sub(members_and_scores[index], ORDER_PREFIX_BYTES + 1)
    local item = unpacked_item(name, call('HGET', ITEMS, name))
    uncount_old_votes(item, now)
    items[#items + 1] = item_reply(item)
  end
  return {state_reply(), members_and_scores, items}

elseif call_name == 'named' then -- takes a time, and then names
  local now = max(tonumber(ARGV[FIRST_ARGUMENT]), state.bounds_time)
  local items = {}
  for index = FIRST_ARGUMENT + 1, #ARGV do
    local packed = call('HGET', ITEMS, ARGV[index])
    if packed then
      local item = unpacked_item(ARGV[index], packed)
      uncount_old_votes(item, now)
      items[#items + 1] = item_reply(item)
    end
  end
  return {state_reply(), items}

elseif call_name == 'renew_bounds' then -- takes a time, and then names
  state.bounds_time = max(state.bounds_time, tonumber(ARGV[FIRST_ARGUMENT]))
  for index = FIRST_ARGUMENT + 1, #ARGV do item_to_change(ARGV[index]) end
  return save()

elseif call_name == 'items' then -- a slice of all by a cursor, or one by its name
  local cursor, only_name = unpack(ARGV, FIRST_ARGUMENT)
  local names_and_items
  if only_name then
    cursor, names_and_items = SCAN_END, {only_name, call('HGET', ITEMS, only_name)}
  else
    cursor, names_and_items = unpack(call('HSCAN', ITEMS, cursor, 'COUNT', 500))
  end
  local items = {}
  for index = 1, #names_and_items, 2 do
    local name, packed = names_and_items[index], names_and_items[index + 1]
    local item = packed and unpacked_item(name, packed)
    if item and (item.last_active > expired_until() or item.blocked) then
      items[#items + 1] = item_reply(item)
    end
  end
  return {cursor, items}

elseif call_name == 'votes' then -- of the items named, the first from a cursor, until a slice is full
  local cursor, names = ARGV[FIRST_ARGUMENT], {unpack(ARGV, FIRST_ARGUMENT + 1)}
  local votes = {}
  local items_finished = 0
  while items_finished < #names and #votes < 1000 do
    local name = names[items_finished + 1]
    local sources_and_votes
    cursor, sources_and_votes = unpack(call('HSCAN', VOTERS .. name, cursor, 'COUNT', 500))
    for index = 2, #sources_and_votes, 2 do
      for _, vote in ipairs(from_msgpack(sources_and_votes[index])) do
        if vote[AT] > expired_until() then
          votes[#votes + 1] = {name, vote[SOURCE], exact_text(vote[AT]), vote[TIMES], vote[SPELLING]}
        end
      end
    end
    if cursor == SCAN_END then items_finished = items_finished + 1 end
  end
  return {cursor, items_finished, votes}

elseif call_name == 'trim' then
  local identity, first_kept_id = unpack(ARGV, FIRST_ARGUMENT)
  return state.identity == identity and call('XTRIM', LOG, 'MINID', first_kept_id)
end

-- Calls under the lease. While the board is busy, ordinary calls wait.

if call_name == 'freeze' then
  local start_logging = ARGV[FIRST_ARGUMENT] == '1'
  state.busy = state.busy or 'frozen'
  state.logged = state.logged or start_logging

elseif call_name == 'delete_expired' then
  return delete_expired(200) and 1 or 0

elseif call_name == 'configure' then
  local json, changes_json = unpack(ARGV, FIRST_ARGUMENT)
  call('HSET', BOARD, 'settings', json)
  log(changes_json)

elseif call_name == 'recount' then -- a slice of the items, by a cursor
  local cursor, names_and_items = unpack(call('HSCAN', ITEMS, ARGV[FIRST_ARGUMENT], 'COUNT', 100))
  for index = 1, #names_and_items, 2 do
    local item = item_to_change(names_and_items[index])
    if item then recount(item) end
  end
  write()
  return cursor

elseif call_name == 'restart' then
  local json, identity, epoch = unpack(ARGV, FIRST_ARGUMENT)
  create(json, identity, tonumber(epoch), true, 'filling')

elseif call_name == 'wipe' then -- a slice of the board's other keys, by a cursor
  local cursor, keys = unpack(call('SCAN', ARGV[FIRST_ARGUMENT], 'MATCH', BOARD .. ':*', 'COUNT', 1000))
  for _, key in ipairs(keys) do
    if key ~= LEASE then call('UNLINK', key) end
  end
  return cursor

elseif call_name == 'fill' then
  apply(ARGV[FIRST_ARGUMENT])

elseif call_name == 'thaw' then
  state.busy = false
end
return save()
