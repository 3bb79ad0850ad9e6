-- What each change does to a board in Redis: the twin of rank/stores/sql/apply_changes.py.

local DONE, NO_EFFECT, TOO_OLD = 1, 0, -1
local LATEST_MICROSECOND = 9e15 -- later than any birth, and still exact as a double
local changed = {} -- the items that `write` is to write, by name

-- Votes and items up to this time have expired, whether or not they are deleted yet.
local function expired_until()
  return state.latest - settings.retention
end

-- False for JSON's null, which in Lua would be true.
local function given(value)
  return value ~= cjson.null and value
end

local function delete_item(item)
  if item.order_prefix then call('ZREM', ORDER, item.order_prefix .. item.name) end
  call('HDEL', ITEMS, item.name)
  call('ZREM', DUE, item.name)
  call('UNLINK', VOTES .. item.name, VOTERS .. item.name)
  changed[item.name] = nil
end

local function new_item(name)
  changed[name] = unpacked_item(name)
  return changed[name]
end

-- The item, which `write` will then write. One that has expired is deleted instead.
local function item_to_change(name)
  local item = changed[name]
  if not item then
    local packed = call('HGET', ITEMS, name)
    if not packed then return nil end
    item = unpacked_item(name, packed)
    changed[name] = item
  end
  if item.last_active > expired_until() or item.blocked then return item end
  delete_item(item)
end

-- The name that has this one's votes, and its item if there is one.
local function follow_merges(name)
  local item = item_to_change(name)
  while item and item.merged_into do
    item.last_active = max(item.last_active, state.latest)
    name = item.merged_into
    item = item_to_change(name)
  end
  return name, item
end

-- The item that has this name's votes, made if need be. With a clock, that counts as activity.
local function find_or_make(name, clock)
  local own_name, item = follow_merges(name)
  item = item or new_item(own_name)
  if clock then item.last_active = max(item.last_active, clock, state.latest) end
  return item
end

-- Write each changed item with a fresh bound.
local function write()
  if not next(changed) then return end
  local now = state.bounds_time
  for name, item in pairs(changed) do
    uncount_old_votes(item, now)
    if not item.blocked then item.cleanup_due = min(item.cleanup_due, item.last_active) end
    if item.cleanup_due ~= item.stored_cleanup_due then call('ZADD', DUE, item.cleanup_due, name) end
    -- Members with one score are in the order of their bytes, so this puts the newer item first.
    local prefix = is_listed(item, now) and struct.pack('>d', LATEST_MICROSECOND - item.created * 1e6)
    if item.order_prefix and item.order_prefix ~= prefix then
      call('ZREM', ORDER, item.order_prefix .. name)
    end
    if prefix then call('ZADD', ORDER, 0 - score(item, now), prefix .. name) end
    item.order_prefix = prefix
    call('HSET', ITEMS, name, packed_item(item))
  end
  changed = {}
end

local function votes_of(name, source)
  local packed = call('HGET', VOTERS .. name, source)
  return packed and from_msgpack(packed) or {}
end

-- `of_source` are the earlier votes of the same source.
local function record(item, vote, of_source)
  local at = vote[AT]
  of_source[#of_source + 1] = vote
  call('HSET', VOTERS .. item.name, vote[SOURCE], to_msgpack(of_source))
  call('ZADD', VOTES .. item.name, at, to_msgpack(vote))
  count(item, vote, 1)
  -- Not max and min, whose calls would slow every vote.
  if at > item.last_active then item.last_active = at end
  if at < item.cleanup_due then item.cleanup_due = at end
  return DONE
end

-- `voted_for` is another name than the item's if that was merged into it.
local function record_unless_repeated(item, voted_for, vote)
  if voted_for ~= item.name and settings.normalize and vote[SPELLING] == '' then
    vote[SPELLING] = voted_for
  end
  -- A named voter has no key, and so a source that ends in NUL.
  local may_repeat = formula.repeat_after and string.byte(vote[SOURCE], -1) == 0
  local of_source = votes_of(item.name, vote[SOURCE])
  for _, earlier in ipairs(of_source) do
    local too_soon = not may_repeat or math.abs(earlier[AT] - vote[AT]) < formula.repeat_after
    if earlier[AT] > expired_until() and too_soon then return NO_EFFECT end
  end
  if not item.created_given and vote[AT] < (item.created or NEVER) then item.created = vote[AT] end
  return record(item, vote, of_source)
end

-- Make an item's sums afresh from its votes.
local function recount(item)
  item.total, item.faded_total, item.newest = 0, 0, 0
  item.spellings, item.voters = nil, nil
  item.oldest = NEVER
  item.counted_after = state.bounds_time - vote_lifetime
  for _, vote in ipairs(votes_between(item.name, item.counted_after, NEVER)) do
    count(item, vote, 1)
  end
end

local function delete_expired_votes(name)
  for _, expired in ipairs(votes_between(name, 0, expired_until())) do
    local kept = {}
    for _, vote in ipairs(votes_of(name, expired[SOURCE])) do
      if vote[AT] > expired_until() then kept[#kept + 1] = vote end
    end
    if #kept > 0 then
      call('HSET', VOTERS .. name, expired[SOURCE], to_msgpack(kept))
    else
      call('HDEL', VOTERS .. name, expired[SOURCE])
    end
  end
  call('ZREMRANGEBYSCORE', VOTES .. name, '-inf', expired_until())
end

-- Delete what has expired of the items that are due. Says whether there were any.
local function delete_expired(most_items)
  local names = call('ZRANGEBYSCORE', DUE, '-inf', expired_until(), 'LIMIT', 0, most_items)
  for _, name in ipairs(names) do
    local item = item_to_change(name)
    if item then
      uncount_old_votes(item, state.bounds_time)
      delete_expired_votes(name)
      item.cleanup_due = first_vote_after(name, expired_until())
    end
  end
  write()
  return #names > 0
end

-- The changes of rank/changes.py, by their names in the log. Each takes its record's fields.
local changes = {}

local function advance_time(time)
  if time > state.latest then
    state.latest = time
    state.bounds_time = max(state.bounds_time, time)
  end
  return DONE
end

changes.reach = advance_time

function changes.vote(name, action, voter, key, at, times, spelling)
  if at <= expired_until() then return TOO_OLD end
  advance_time(at)
  local source = action .. '\0' .. voter .. '\0' .. key
  return record_unless_repeated(find_or_make(name), name, {source, at, times, spelling})
end

function changes.withdraw(name, action, voter, key)
  local _, item = follow_merges(name)
  if not item then return NO_EFFECT end
  local source = action .. '\0' .. voter .. '\0' .. key
  local votes = votes_of(item.name, source)
  local any_alive = false
  for _, vote in ipairs(votes) do any_alive = any_alive or vote[AT] > expired_until() end
  if not any_alive then return NO_EFFECT end
  for _, vote in ipairs(votes) do
    count(item, vote, -1)
    call('ZREM', VOTES .. item.name, to_msgpack(vote))
  end
  call('HDEL', VOTERS .. item.name, source)
  if item.voters and item.voters[voter] then recount(item) end
  return DONE
end

function changes.add(name, clock, created, base_points, penalty)
  advance_time(given(created) or 0)
  local item = find_or_make(name, clock)
  if given(created) or not item.created then
    item.created = given(created) or clock
    item.created_given = true
    advance_time(item.created)
  end
  item.base_points = given(base_points) or item.base_points
  item.penalty = given(penalty) or item.penalty
  return DONE
end

function changes.block(name, clock, blocked)
  find_or_make(name, clock).blocked = blocked
  return DONE
end

function changes.merge(name, clock, into)
  local merged = find_or_make(name, clock)
  local target = find_or_make(into, clock)
  if merged == target then return NO_EFFECT end
  if merged.created or target.created then
    target.created = min(merged.created or NEVER, target.created or NEVER)
    target.created_given = target.created_given or merged.created_given
  end
  target.base_points = target.base_points + merged.base_points
  for _, vote in ipairs(votes_between(merged.name, expired_until(), NEVER)) do
    record_unless_repeated(target, merged.name, vote)
  end
  delete_item(merged)
  local redirect = new_item(merged.name)
  redirect.last_active = merged.last_active
  redirect.merged_into = target.name
  return DONE
end

function changes.remove(name)
  local item = item_to_change(name)
  if not item then return NO_EFFECT end
  delete_item(item)
  return DONE
end

function changes.put(name, created, created_given, base_points, penalty, blocked, last_active, merged_into)
  local item = new_item(name)
  item.created = given(created)
  item.created_given = created_given
  item.base_points = base_points
  item.penalty = penalty
  item.blocked = blocked
  item.last_active = last_active
  item.merged_into = given(merged_into)
  return DONE
end

function changes.keep(name, action, voter, key, at, times, spelling)
  local item = item_to_change(name) or new_item(name)
  local source = action .. '\0' .. voter .. '\0' .. key
  return record(item, {source, at, times, spelling}, votes_of(name, source))
end
