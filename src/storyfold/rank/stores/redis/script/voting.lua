-- What a vote does to a board in Redis. With other_changes.lua, the twin of rank/stores/sql/apply_changes.py.

local DONE, NO_EFFECT, TOO_OLD = 1, 0, -1
local LIST_OF_ONE = '\145' -- in MessagePack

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
  if clock then
    item.edited = max(item.edited, clock, state.latest)
    item.last_active = max(item.last_active, item.edited)
  end
  return item
end

local function advance_time(time)
  if time > state.latest then
    state.latest = time
    state.bounds_time = max(state.bounds_time, time)
  end
  return DONE
end

-- The changes of rank/changes.py, by their names in the log. Each takes its record's fields.
local changes = {reach = advance_time}

function changes.vote(name, action, voter, key, at, times, spelling)
  if at <= expired_until() then return TOO_OLD end
  if at > state.latest then advance_time(at) end
  local item = find_or_make(name)
  -- Among search terms, a merged name is one more spelling.
  if name ~= item.name and settings.normalize and spelling == '' then spelling = name end
  local source = action .. '\0' .. voter .. '\0' .. key
  if state.merging then move_source(item, source) end
  local vote, voters = {source, at, times, spelling}, VOTERS .. item.name
  local packed = to_msgpack(vote)
  if call('HSETNX', voters, source, LIST_OF_ONE .. packed) == 0 then
    local of_source, apart = votes_in(voters, source), repeat_after(source)
    for _, earlier in ipairs(of_source) do
      if earlier[AT] > expired_until() and math.abs(earlier[AT] - at) < apart then return NO_EFFECT end
    end
    of_source[#of_source + 1] = vote
    call('HSET', voters, source, to_msgpack(of_source))
  end
  if not item.created_given and at < (item.created or NEVER) then
    item.created, item.founder = at, voter
  end
  record(item, vote, packed, action, voter)
  return DONE
end
