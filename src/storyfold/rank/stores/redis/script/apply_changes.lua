-- What each change does to a board in Redis: the twin of ../sql/ledger.py.

local DONE, NO_EFFECT, TOO_OLD = 1, 0, -1
local changed, changes = {}, {}

local function horizon()
  return state.latest - settings.retention
end

local function given(value)
  return value ~= cjson.null and value
end

local function drop(item)
  if item.place then call('ZREM', ORDER, item.place .. item.name) end
  call('HDEL', ITEMS, item.name)
  call('ZREM', DUE, item.name)
  call('UNLINK', VOTES .. item.name, VOTERS .. item.name)
  changed[item.name] = nil
end

local function new(name)
  changed[name] = item_of(name)
  return changed[name]
end

local function take(name)
  local item = changed[name]
  if not item then
    local packed = call('HGET', ITEMS, name)
    if not packed then return nil end
    item = item_of(name, packed)
    changed[name] = item
  end
  if item.touched > horizon() or item.blocked then return item end
  drop(item)
end

local function follow(name)
  local item = take(name)
  while item and item.merged_into do
    item.touched, name = max(item.touched, state.latest), item.merged_into
    item = take(name)
  end
  return name, item
end

local function home(name, clock)
  local own, item = follow(name)
  item = item or new(own)
  if clock then item.touched = max(item.touched, clock, state.latest) end
  return item
end

local function write()
  for name, item in pairs(changed) do
    settle(item, state.mark)
    if not item.blocked then item.due = min(item.due, item.touched) end
    if item.due ~= item.stored_due then call('ZADD', DUE, item.due, name) end
    local place = is_listed(item, state.mark) and struct.pack('>d', 9e15 - item.created * 1e6)
    if item.place and item.place ~= place then call('ZREM', ORDER, item.place .. name) end
    if place then call('ZADD', ORDER, 0 - score(item, state.mark), place .. name) end
    item.place = place
    call('HSET', ITEMS, name, packed_item(item))
  end
  changed = {}
end

local function ballots_by(name, who)
  local packed = call('HGET', VOTERS .. name, who)
  return packed and unpacked(packed) or {}
end

-- `ballots` are the earlier ones of the same voter.
local function record(item, ballot, ballots)
  local at = ballot[2]
  ballots[#ballots + 1] = ballot
  call('HSET', VOTERS .. item.name, ballot[1], pack(ballots))
  call('ZADD', VOTES .. item.name, at, pack(ballot))
  count(item, ballot, 1)
  item.touched, item.due = max(item.touched, at), min(item.due, at)
  return DONE
end

local function cast(item, name, ballot)
  if name ~= item.name and settings.normalize and ballot[4] == '' then ballot[4] = name end
  local repeats = formula.repeat_after
    and string.byte(ballot[1], -1) == 0 -- no key, so a named voter
  local ballots = ballots_by(item.name, ballot[1])
  for _, earlier in ipairs(ballots) do
    local near = not repeats or math.abs(earlier[2] - ballot[2]) < formula.repeat_after
    if earlier[2] > horizon() and near then return NO_EFFECT end
  end
  if not item.fixed then item.created = min(item.created or NEVER, ballot[2]) end
  return record(item, ballot, ballots)
end

local function recount(item)
  item.total, item.mass, item.newest, item.oldest = 0, 0, 0, NEVER
  item.cut, item.spellings, item.voters = state.mark - span, nil, nil
  for _, ballot in ipairs(between(item.name, item.cut, NEVER)) do count(item, ballot, 1) end
end

-- Delete what has expired of the items that are due. Says whether there were any.
local function sweep(most)
  local names = call('ZRANGEBYSCORE', DUE, '-inf', horizon(), 'LIMIT', 0, most)
  for _, name in ipairs(names) do
    local item = take(name)
    if item then
      settle(item, state.mark)
      for _, expired in ipairs(between(name, 0, horizon())) do
        local kept = {}
        for _, ballot in ipairs(ballots_by(name, expired[1])) do
          if ballot[2] > horizon() then kept[#kept + 1] = ballot end
        end
        if #kept > 0 then call('HSET', VOTERS .. name, expired[1], pack(kept))
        else call('HDEL', VOTERS .. name, expired[1]) end
      end
      call('ZREMRANGEBYSCORE', VOTES .. name, '-inf', horizon())
      item.due = first_after(name, horizon())
    end
  end
  write()
  return #names > 0
end

function changes.reach(time)
  if time > state.latest then state.latest, state.mark = time, max(state.mark, time) end
  return DONE
end

function changes.vote(name, action, voter, key, at, times, spelling)
  if at <= horizon() then return TOO_OLD end
  changes.reach(at)
  return cast(home(name), name, {action .. '\0' .. voter .. '\0' .. key, at, times, spelling})
end

function changes.withdraw(name, action, voter, key)
  local own, item = follow(name)
  local who = action .. '\0' .. voter .. '\0' .. key
  local ballots, any = ballots_by(own, who), false
  for _, ballot in ipairs(ballots) do any = any or ballot[2] > horizon() end
  if not item or not any then return NO_EFFECT end
  for _, ballot in ipairs(ballots) do
    count(item, ballot, -1)
    call('ZREM', VOTES .. own, pack(ballot))
  end
  call('HDEL', VOTERS .. own, who)
  if item.voters and item.voters[voter] then recount(item) end
  return DONE
end

function changes.add(name, clock, created, base, penalty)
  changes.reach(given(created) or 0)
  local item = home(name, clock)
  if given(created) or not item.created then
    item.created, item.fixed = given(created) or clock, true
    changes.reach(item.created)
  end
  item.base, item.penalty = given(base) or item.base, given(penalty) or item.penalty
  return DONE
end

function changes.block(name, clock, blocked)
  home(name, clock).blocked = blocked
  return DONE
end

function changes.merge(name, clock, into)
  local source = home(name, clock)
  local target = home(into, clock)
  if source == target then return NO_EFFECT end
  if source.created or target.created then
    target.created = min(source.created or NEVER, target.created or NEVER)
    target.fixed = target.fixed or source.fixed
  end
  target.base = target.base + source.base
  for _, ballot in ipairs(between(source.name, horizon(), NEVER)) do cast(target, source.name, ballot) end
  drop(source)
  local sign = new(source.name)
  sign.touched, sign.merged_into = source.touched, target.name
  return DONE
end

function changes.remove(name)
  local item = take(name)
  if not item then return NO_EFFECT end
  drop(item)
  return DONE
end

function changes.put(name, created, fixed, base, penalty, blocked, touched, merged_into)
  local item = new(name)
  item.created, item.fixed, item.base, item.penalty = given(created), fixed, base, penalty
  item.blocked, item.touched, item.merged_into = blocked, touched, given(merged_into)
  return DONE
end

function changes.keep(name, action, voter, key, at, times, spelling)
  local who = action .. '\0' .. voter .. '\0' .. key
  return record(take(name) or new(name), {who, at, times, spelling}, ballots_by(name, who))
end
