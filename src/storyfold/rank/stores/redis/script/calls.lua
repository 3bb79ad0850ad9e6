-- The script's entry. ARGV[1] names the call, and ARGV[2] is its pass: for an ordinary call the
-- latest position that the caller has seen, and for the others the lease that the caller holds.
-- The call's own arguments follow. The calls are branches and not functions, since Redis would
-- make every function anew on each run.

local FORMAT = '2'
local LOG, LEASE = BOARD .. ':log', BOARD .. ':lease'
local LEASE_MILLISECONDS = 10000
local FIRST_ARGUMENT = 3
local SCAN_END = '0'
local MERGING = 'MERGING' -- the reply to a call that has to wait until a merge is finished

local call_name, pass = ARGV[1], ARGV[2]
local format, settings_json, packed_state = unpack(call('HMGET', BOARD, 'format', 'settings', 'state'))
if format then
  if format ~= FORMAT and format ~= '1' then return redis.error_reply('NEWER format ' .. format) end
  use_settings(settings_json)
  local row = from_msgpack(packed_state)
  state = {
    latest = row[1], bounds_time = row[2],
    identity = row[3], epoch = row[4], sequence = row[5], digest = row[6],
    logged = row[7],
    busy = row[8], -- false, 'frozen' or 'filling'
    merging = row[9] or false, recounting = row[10] or false,
  }
end

local function save()
  write()
  call('HSET', BOARD, 'state', to_msgpack({
    state.latest, state.bounds_time,
    state.identity, state.epoch, state.sequence, state.digest,
    state.logged,
    state.busy,
    state.merging, state.recounting,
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

-- Format 2 has all that format 1 has, and more sums. A frozen board is recounted before its next use.
if format == '1' then
  call('HSET', BOARD, 'format', FORMAT)
  state.busy = state.busy or 'frozen'
  if call('XLEN', LOG) > 0 then log('[["migrated"]]') end
  save()
end

-- Gives each change's outcome.
local function apply(batch)
  local outcomes = {}
  for index, change in ipairs(batch) do
    local kind = change[1]
    outcomes[index] = changes[kind](unpack(change, 2))
  end
  write()
  return outcomes
end

local function create(json, identity, epoch, logged, busy)
  call('HSET', BOARD, 'format', FORMAT, 'settings', json, 'words', '')
  state = {
    latest = 0, bounds_time = 0,
    identity = identity, epoch = epoch, sequence = 0, digest = '',
    logged = logged,
    busy = busy,
    merging = false, recounting = false,
  }
  save()
end

-- Calls that need no board.

if call_name == 'status' then
  if not state then return nil end
  -- A page of the log is bounded by its bytes too, since one entry may hold hundreds of changes.
  local most_entries, most_bytes = 200, 65536
  local start = unpack(ARGV, FIRST_ARGUMENT)
  local entries, bytes = {}, 0
  while start and #entries < most_entries and bytes < most_bytes do
    local entry = call('XRANGE', LOG, start, '+', 'COUNT', 1)[1]
    if not entry then break end
    local id, fields = unpack(entry)
    local changes_json = fields[#fields]
    entries[#entries + 1] = entry
    bytes = bytes + #changes_json
    start = '(' .. id
  end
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

-- Both give the outcomes, and then the new position. `vote` has one vote; in `apply`, a merge is last.
if call_name == 'vote' or call_name == 'apply' then
  local changes_json = ARGV[FIRST_ARGUMENT]
  local batch = cjson.decode(changes_json)
  if state.merging then
    for _, change in ipairs(batch) do
      if change[1] == 'merge' or change[1] == 'forget' then return MERGING end
    end
  end
  local latest_before = state.latest
  local reply = apply(batch)
  local applied = #reply
  log(changes_json)
  -- A single change looks for what has expired only now and then, or after a quiet minute.
  if applied > 1 or state.sequence % 16 == 0 or state.latest > latest_before + 60 then
    delete_expired(32 + applied)
  end
  save()
  reply[applied + 1] = position()
  return reply

elseif call_name == 'merge_step' then -- says whether there is more to do
  if not state.merging then return 0 end
  merge_step()
  save()
  return state.merging and 1 or 0

elseif call_name == 'renew_bounds' or call_name == 'store_sums' then
  -- Both take a time, and then names, and give how many of those they have got through.
  local time = max(state.bounds_time, tonumber(ARGV[FIRST_ARGUMENT]))
  if call_name == 'renew_bounds' then state.bounds_time = time end
  local done, work = 0, 0
  while FIRST_ARGUMENT + done < #ARGV and work < 6 * VOTES_A_CALL do
    done = done + 1
    local item = item_to_change(ARGV[FIRST_ARGUMENT + done])
    if item then
      bring_sums_to(item, time)
      work = work + 6 + (item.lagging_votes or 0) + 3 * #(item.tags or {}) -- by a vote's cost
      if call_name == 'store_sums' then
        call('HSET', ITEMS, item.name, packed_item(item))
        changed[item.name] = nil
      end
    end
  end
  save()
  return done

elseif call_name == 'trim' then
  local identity, first_kept_id = unpack(ARGV, FIRST_ARGUMENT)
  return state.identity == identity and call('XTRIM', LOG, 'MINID', first_kept_id)
end
