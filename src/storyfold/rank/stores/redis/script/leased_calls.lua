-- The calls under the lease. While the board is busy, ordinary calls wait.

local ITEMS_A_CALL = 100

-- Count a slice of an item's votes afresh, from the place of the first. Gives how many there were.
local function recount(item, start, most)
  if start == 0 then
    clear_sums(item)
    item.newest, item.voters = 0, nil
    item.counted_after = state.bounds_time - vote_lifetime
    call('UNLINK', NAMED .. item.name)
  end
  local slice = call('ZRANGE', VOTES .. item.name, start, start + most - 1)
  for _, packed in ipairs(slice) do
    local vote = from_msgpack(packed)
    local action, voter = action_and_voter(vote)
    count(item, vote, 1, action, voter)
    if voter ~= '' and settings.min_voters > 0 then call('ZADD', NAMED .. item.name, vote[AT], packed) end
  end
  return #slice
end

-- Go on with the items that the scan has given. The state says how far, so a call may be repeated.
local function recount_step(progress)
  if #progress.names == 0 then
    local cursor, names_and_items = unpack(call('HSCAN', ITEMS, progress.cursor, 'COUNT', ITEMS_A_CALL))
    progress.cursor = cursor
    for index = 1, #names_and_items, 2 do table.insert(progress.names, names_and_items[index]) end
  end
  local votes_left = 2 * VOTES_A_CALL
  while #progress.names > 0 do
    local item = item_to_change(progress.names[#progress.names])
    local counted = item and recount(item, progress.start, votes_left) or 0
    if counted == votes_left then
      progress.start = progress.start + counted
      return
    end
    votes_left = votes_left - counted
    progress.start = 0
    table.remove(progress.names)
  end
  if progress.cursor == SCAN_END then state.recounting = false end
end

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

elseif call_name == 'begin_recount' then
  state.recounting = {cursor = SCAN_END, names = {}, start = 0}

elseif call_name == 'recount' then -- says whether there is more to do
  if state.recounting then recount_step(state.recounting) end
  save()
  return state.recounting and 1 or 0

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
  apply(cjson.decode(ARGV[FIRST_ARGUMENT]))

elseif call_name == 'thaw' then
  state.busy = false
end
return save()
