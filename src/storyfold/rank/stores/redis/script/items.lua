-- An item, the running sums of its votes, and its score: the twin of ../tally.py.
-- The script is this file, ledger.lua and calls.lua, joined.
--
-- Keys, all under KEYS[1], whose hash tag keeps them together:
--   (itself)     hash: format, settings (JSON), state (MessagePack)
--   :items       hash: name -> item (MessagePack)
--   :order       sorted set of the listed items, by minus their bound, then newest first, then name
--   :due         sorted set of items, by when they next have something to expire
--   :votes:NAME  sorted set of an item's ballots, {who, at, times, spelling}, by time
--   :voters:NAME hash: who (action, voter and key, joined by NUL) -> its ballots
--   :log         stream of the changes that the backup may not have yet
--   :lease       held by whoever refills or recounts the board

local call, pack, unpacked = redis.call, cmsgpack.pack, cmsgpack.unpack
local BOARD, NEVER, POINT, MOST_SPELLINGS = KEYS[1], 1e15, 1e6, 32
local ITEMS, ORDER, DUE = BOARD .. ':items', BOARD .. ':order', BOARD .. ':due'
local VOTES, VOTERS = BOARD .. ':votes:', BOARD .. ':voters:'
local settings, formula, state, span

local function use_settings(text)
  settings = cjson.decode(text)
  formula = formulas[settings.formula](settings)
  span = formula.vote_lifetime or settings.retention
end

local function size(map)
  local entries = 0
  for _ in pairs(map) do entries = entries + 1 end
  return entries
end

local function left(seconds)
  return 0.5 ^ (seconds / formula.vote_half_life)
end

local function count(item, ballot, sign)
  local who, at, times, spelling = ballot[1], ballot[2], ballot[3], ballot[4]
  if at <= item.cut then return end
  local action, voter = string.match(who, '^(%Z*)%z(%Z*)')
  local worth = sign * times * math.floor((settings.weights[action] or 0) * POINT + 0.5)
  item.total = item.total + worth
  item.oldest = min(item.oldest, at)
  if formula.vote_half_life then
    if at > item.newest then item.mass, item.newest = item.mass * left(at - item.newest), at end
    item.mass = item.total ~= 0 and max(item.mass + worth * left(item.newest - at), 0) or 0
  end
  if settings.normalize then
    local spellings = item.spellings or {}
    local uses = (spellings[spelling] or 0) + sign * times
    spellings[spelling] = nil
    if uses > 0 and size(spellings) < MOST_SPELLINGS then spellings[spelling] = uses end
    item.spellings = spellings
  end
  if settings.min_voters > 0 and voter ~= '' and sign > 0 then
    local voters, earliest = item.voters or {}, voter
    voters[voter] = max(voters[voter] or 0, at)
    if size(voters) > settings.min_voters then
      for name, time in pairs(voters) do
        if time < voters[earliest] then earliest = name end
      end
      voters[earliest] = nil
    end
    item.voters = voters
  end
end

local function is_listed(item, now)
  if item.blocked or item.merged_into or not item.created then return false end
  local voters = 0
  if item.voters then
    for _, at in pairs(item.voters) do
      if at > now - span then voters = voters + 1 end
    end
  end
  return item.touched > now - settings.retention and voters >= settings.min_voters
end

local function score(item, now)
  local points, age = item.total / POINT + item.base, max(now - item.created, 0)
  if formula.vote_half_life then
    points = item.mass / POINT * left(max(now - item.newest, 0)) + item.base * left(age)
  end
  return formula.score(points, age, item.created, item.penalty)
end

-- Lua's own conversion keeps only 14 digits.
local function exact(number)
  return string.format('%.17g', number)
end

local function between(name, after, last)
  local ballots = call('ZRANGEBYSCORE', VOTES .. name, '(' .. exact(after), last)
  for at, packed in ipairs(ballots) do ballots[at] = unpacked(packed) end
  return ballots
end

local function first_after(name, after)
  local first = call('ZRANGEBYSCORE', VOTES .. name, '(' .. exact(after), '+inf', 'LIMIT', 0, 1)[1]
  return first and unpacked(first)[2] or NEVER
end

local function settle(item, time)
  local edge = time - span
  if item.oldest <= edge then
    if item.touched <= edge then
      item.total, item.mass, item.spellings, item.oldest = 0, 0, nil, NEVER
    else
      for _, ballot in ipairs(between(item.name, item.cut, edge)) do count(item, ballot, -1) end
      item.oldest = first_after(item.name, edge)
    end
  end
  item.cut = max(item.cut, edge)
end

-- Stored as an array, which packs several times faster than a map.
local function packed_item(item)
  return pack({
    item.created or false, item.fixed, item.base, item.penalty, item.blocked, item.touched,
    item.merged_into or false, item.total, item.mass, item.newest, item.cut, item.oldest, item.due,
    item.spellings or false, item.voters or false, item.place or false,
  })
end

local function item_of(name, packed)
  local row = packed and unpacked(packed) or {false, false, 0, 1, false, 0, false, 0, 0, 0, 0, NEVER, NEVER}
  return {
    name = name, created = row[1], fixed = row[2], base = row[3], penalty = row[4], blocked = row[5],
    touched = row[6], merged_into = row[7], total = row[8], mass = row[9], newest = row[10],
    cut = row[11], oldest = row[12], due = row[13], spellings = row[14], voters = row[15],
    place = row[16], -- what stands before its name in :order
    stored_due = row[13],
  }
end
