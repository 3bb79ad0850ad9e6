-- An item, the running sums of its votes, and its score: the twin of rank/items.py, which says what
-- the fields hold. The script is formulas.lua, this file, apply_changes.lua and calls.lua, joined.
--
-- Keys, all under KEYS[1], whose hash tag keeps them together:
--   (itself)     hash: format, settings (JSON), state (MessagePack)
--   :items       hash: name -> item (MessagePack)
--   :order       sorted set of the listed items, by minus their bound, then newest first, then name
--   :due         sorted set of items, by when they next have something to expire
--   :votes:NAME  sorted set of an item's votes, by time
--   :voters:NAME hash: a source (action, voter and key, joined by NUL) -> its votes
--   :log         stream of the changes that the backup may not have yet
--   :lease       held by whoever refills or recounts the board

local call, to_msgpack, from_msgpack = redis.call, cmsgpack.pack, cmsgpack.unpack
local NEVER = 1e15
local POINT = 1e6
local MOST_SPELLINGS = 32
local BOARD = KEYS[1]
local ITEMS, ORDER, DUE = BOARD .. ':items', BOARD .. ':order', BOARD .. ':due'
local VOTES, VOTERS = BOARD .. ':votes:', BOARD .. ':voters:'
-- A vote is stored as an array, with its fields at these places.
local SOURCE, AT, TIMES, SPELLING = 1, 2, 3, 4

-- calls.lua fills these in, if there is a board.
local settings, formula, vote_lifetime, state

local function use_settings(json)
  settings = cjson.decode(json)
  formula = formulas[settings.formula](settings)
  vote_lifetime = formula.vote_lifetime or settings.retention
end

local function size(map)
  local entries = 0
  for _ in pairs(map) do entries = entries + 1 end
  return entries
end

local function share_left(seconds)
  return 0.5 ^ (seconds / formula.vote_half_life)
end

-- Add a vote to the sums, or with a sign of -1 take it out.
local function count(item, vote, sign)
  local at, times = vote[AT], sign * vote[TIMES]
  if at <= item.counted_after then return end
  local action, voter = string.match(vote[SOURCE], '^(%Z*)%z(%Z*)')
  local worth = times * math.floor((settings.weights[action] or 0) * POINT + 0.5)
  item.total = item.total + worth
  if at < item.oldest then item.oldest = at end

  if formula.vote_half_life then
    if at > item.newest then
      item.faded_total = item.faded_total * share_left(at - item.newest)
      item.newest = at
    end
    local faded_total = item.faded_total + worth * share_left(item.newest - at)
    item.faded_total = item.total ~= 0 and max(faded_total, 0) or 0
  end

  if settings.normalize then
    local spellings, spelling = item.spellings or {}, vote[SPELLING]
    local uses = (spellings[spelling] or 0) + times
    spellings[spelling] = nil
    if uses > 0 and size(spellings) < MOST_SPELLINGS then spellings[spelling] = uses end
    item.spellings = spellings
  end

  if settings.min_voters > 0 and voter ~= '' and sign > 0 then
    local voters = item.voters or {}
    voters[voter] = max(voters[voter] or 0, at)
    if size(voters) > settings.min_voters then
      local earliest = voter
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
      if at > now - vote_lifetime then voters = voters + 1 end
    end
  end
  return item.last_active > now - settings.retention and voters >= settings.min_voters
end

local function score(item, now)
  local age = max(now - item.created, 0)
  local points = item.total / POINT + item.base_points
  if formula.vote_half_life then
    local of_votes = item.faded_total / POINT * share_left(max(now - item.newest, 0))
    points = of_votes + item.base_points * share_left(age)
  end
  return formula.score(points, age, item.created, item.penalty)
end

-- Lua's own conversion keeps only 14 digits.
local function exact_text(number)
  return string.format('%.17g', number)
end

local function votes_between(name, after, last)
  local votes = call('ZRANGEBYSCORE', VOTES .. name, '(' .. exact_text(after), last)
  for index, packed in ipairs(votes) do votes[index] = from_msgpack(packed) end
  return votes
end

-- The time of an item's first later vote, or NEVER.
local function first_vote_after(name, after)
  local found = call('ZRANGEBYSCORE', VOTES .. name, '(' .. exact_text(after), '+inf', 'LIMIT', 0, 1)
  return found[1] and from_msgpack(found[1])[AT] or NEVER
end

-- Take out of the sums the votes that have stopped counting by `now`.
local function uncount_old_votes(item, now)
  local edge = now - vote_lifetime
  if item.oldest <= edge then
    if item.last_active <= edge then
      item.total, item.faded_total = 0, 0
      item.spellings = nil
      item.oldest = NEVER
    else
      for _, vote in ipairs(votes_between(item.name, item.counted_after, edge)) do
        count(item, vote, -1)
      end
      item.oldest = first_vote_after(item.name, edge)
    end
  end
  item.counted_after = max(item.counted_after, edge)
end

-- Stored as an array, which packs several times faster than a map.
local function packed_item(item)
  return to_msgpack({
    item.created or false, item.created_given, item.base_points, item.penalty,
    item.blocked, item.last_active, item.merged_into or false,
    item.total, item.faded_total, item.newest,
    item.counted_after, item.oldest, item.cleanup_due,
    item.spellings or false, item.voters or false, item.order_prefix or false,
  })
end

-- With nothing packed, a new item.
local function unpacked_item(name, packed)
  local row = packed and from_msgpack(packed)
    or {false, false, 0, 1, false, 0, false, 0, 0, 0, 0, NEVER, NEVER}
  return {
    name = name,
    created = row[1], created_given = row[2], base_points = row[3], penalty = row[4],
    blocked = row[5], last_active = row[6], merged_into = row[7],
    total = row[8], faded_total = row[9], newest = row[10],
    counted_after = row[11], oldest = row[12], cleanup_due = row[13],
    spellings = row[14], voters = row[15],
    order_prefix = row[16], -- what stands before its name in :order, if it is listed
    stored_cleanup_due = row[13], -- its score in :due
  }
end
