-- Reading, writing and deleting items and votes: the twin of rows.py and changed_items.py in rank/stores/sql.

local LATEST_MICROSECOND = 9e15 -- later than any birth, and still exact as a double
-- Work that grows with an item's votes is done for so many in one call, which blocks Redis.
local VOTES_A_CALL = 500
local changed = {} -- the items that `write` is to write, by name

-- Votes and items up to this time have expired, whether or not they are deleted yet.
local function expired_until()
  return state.latest - settings.retention
end

-- Take an item off the list and its tags' lists. `write` puts it back if it belongs there.
local function unlist(item)
  if not item.order_prefix then return end
  local member = item.order_prefix .. item.name
  call('ZREM', ORDER, member)
  for _, tag in ipairs(item.tags or {}) do call('ZREM', TAG .. tag, member) end
  item.order_prefix = false
end

local function end_merge()
  call('UNLINK', BOARD .. ':merging:votes', BOARD .. ':merging:voters', BOARD .. ':merging:pulse')
  state.merging = false
end

local function delete_item(item)
  local name = item.name
  unlist(item)
  call('HDEL', ITEMS, name)
  call('ZREM', DUE, name)
  call('UNLINK', VOTES .. name, VOTERS .. name, NAMED .. name)
  changed[name] = nil
  if state.merging and state.merging.into == name then end_merge() end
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

-- Write each changed item with a fresh bound.
local function write()
  if not next(changed) then return end
  local now = state.bounds_time
  for name, item in pairs(changed) do
    bring_sums_to(item, now)
    if not item.blocked and item.last_active < item.cleanup_due then item.cleanup_due = item.last_active end
    if item.founder ~= '' then -- a voter's name expires with the vote
      if item.created <= expired_until() then
        item.founder = ''
      elseif item.created < item.cleanup_due then
        item.cleanup_due = item.created
      end
    end
    if item.cleanup_due ~= item.stored_cleanup_due then call('ZADD', DUE, item.cleanup_due, name) end
    -- Members with one score are in the order of their bytes, so this puts the newer item first.
    local prefix = is_listed(item, now) and struct.pack('>d', LATEST_MICROSECOND - item.created * 1e6)
    if item.order_prefix ~= prefix then unlist(item) end
    if prefix then
      local minus_bound, member = 0 - bound(item, now), prefix .. name
      call('ZADD', ORDER, minus_bound, member)
      if item.tags then
        for _, tag in ipairs(item.tags) do call('ZADD', TAG .. tag, minus_bound, member) end
      end
    end
    item.order_prefix = prefix
    call('HSET', ITEMS, name, packed_item(item))
  end
  changed = {}
end

-- A source's votes in a hash of voters.
local function votes_in(key, source)
  local packed = call('HGET', key, source)
  return packed and from_msgpack(packed) or {}
end

-- Count a vote, and put it among the item's by time. The caller puts it among its source's.
local function record(item, vote, packed, action, voter)
  local at = vote[AT]
  call('ZADD', VOTES .. item.name, at, packed)
  if voter ~= '' and settings.min_voters > 0 then call('ZADD', NAMED .. item.name, at, packed) end
  count(item, vote, 1, action, voter)
  -- Not max and min, whose calls would slow every vote.
  if at > item.last_active then item.last_active = at end
  if at < item.cleanup_due then item.cleanup_due = at end
end

-- Delete a source's votes up to a time, and give them. The caller takes them out of the sums.
local function delete_votes(name, source, last)
  local deleted, kept = {}, {}
  for _, vote in ipairs(votes_in(VOTERS .. name, source)) do
    if vote[AT] > last then
      kept[#kept + 1] = vote
    else
      deleted[#deleted + 1] = vote
      local packed = to_msgpack(vote)
      call('ZREM', VOTES .. name, packed)
      if settings.min_voters > 0 then call('ZREM', NAMED .. name, packed) end
    end
  end
  if #kept > 0 then
    call('HSET', VOTERS .. name, source, to_msgpack(kept))
  else
    call('HDEL', VOTERS .. name, source)
  end
  return deleted
end

-- Delete what has expired of the items that are due, or begin to. Says whether there were any.
local function delete_expired(most_items)
  if state.merging then return false end -- which compares with votes that may have expired since
  local names = call('ZRANGEBYSCORE', DUE, '-inf', expired_until(), 'LIMIT', 0, most_items)
  local votes_left = VOTES_A_CALL + most_items
  for _, name in ipairs(names) do
    local item = votes_left > 0 and item_to_change(name)
    if item then
      bring_sums_to(item, state.bounds_time)
      local expired = call('ZRANGEBYSCORE', VOTES .. name, '-inf', expired_until(), 'LIMIT', 0, votes_left)
      for _, packed in ipairs(expired) do
        if votes_left > 0 and call('ZSCORE', VOTES .. name, packed) then
          votes_left = votes_left - #delete_votes(name, from_msgpack(packed)[SOURCE], expired_until())
        end
      end
      item.cleanup_due = first_vote_after(name, 0)
    end
  end
  write()
  return #names > 0
end
