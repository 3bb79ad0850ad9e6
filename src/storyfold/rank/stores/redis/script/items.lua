-- An item, the running sums of its votes, and its score: the twin of rank/items.py, which says what
-- the fields hold. The script is the files of this folder, joined in the order of ../connection.py.
--
-- Keys, all under KEYS[1], whose hash tag keeps them together:
--   (itself)     hash: format, settings (JSON), state (MessagePack), words (one a line)
--   :items       hash: name -> item (MessagePack)
--   :order       sorted set of the listed items, by minus their bound, then newest first, then name
--   :tag:TAG     the same of those that have a tag
--   :due         sorted set of items, by when they next have something to expire
--   :votes:NAME  sorted set of an item's votes, by time
--   :named:NAME  the same of those that have a voter, on a board with min_voters
--   :voters:NAME hash: a source (action, voter and key, joined by NUL) -> its votes
--   :merging:*   see merging.lua
--   :log         stream of the changes that the backup may not have yet
--   :lease       held by whoever refills or recounts the board

local call, to_msgpack, from_msgpack = redis.call, cmsgpack.pack, cmsgpack.unpack
local floor = math.floor
local NEVER = 1e15
local POINT = 1e6
local MOST_SPELLINGS = 32
local BOARD = KEYS[1]
local ITEMS, ORDER, DUE = BOARD .. ':items', BOARD .. ':order', BOARD .. ':due'
local VOTES, VOTERS = BOARD .. ':votes:', BOARD .. ':voters:'
local NAMED, TAG = BOARD .. ':named:', BOARD .. ':tag:'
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

local function action_and_voter(vote)
  return string.match(vote[SOURCE], '^(%Z*)%z(%Z*)')
end

-- A faded sum with one more vote, as of that vote or `newest`, whichever is later.
local function faded_with(item, faded, worth, at, half_life)
  if at > item.newest then
    faded = faded * 0.5 ^ ((at - item.newest) / half_life) + worth
  else
    faded = faded + worth * 0.5 ^ ((item.newest - at) / half_life)
  end
  return item.total ~= 0 and max(faded, 0) or 0
end

-- Add a vote to the sums, or with a sign of -1 take it out.
local function count(item, vote, sign, action, voter)
  local at, times = vote[AT], sign * vote[TIMES]
  -- An action keeps its entry at 0 too, since a voter's votes are found by the item's actions.
  local actions = item.actions
  if at <= item.counted_after then
    actions[action] = actions[action] or 0
    return
  end
  actions[action] = (actions[action] or 0) + times
  local worth = times * floor((settings.weights[action] or 0) * POINT + 0.5)
  item.total = item.total + worth
  if at < item.oldest then item.oldest = at end

  if formula.vote_half_life then
    item.faded_total = faded_with(item, item.faded_total, worth, at, formula.vote_half_life)
    if formula.long_vote_half_life then
      item.long_total = faded_with(item, item.long_total, worth, at, formula.long_vote_half_life)
    end
    if at > item.newest then item.newest = at end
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

local function clear_sums(item)
  item.total, item.faded_total, item.long_total = 0, 0, 0
  item.spellings = nil
  item.oldest = NEVER
  for action in pairs(item.actions) do item.actions[action] = 0 end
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

local function faded_points(item, faded, half_life, age, now)
  local of_votes = faded / POINT * 0.5 ^ (max(now - item.newest, 0) / half_life)
  return of_votes + item.base_points * 0.5 ^ (age / half_life)
end

local function bound(item, now)
  local age = max(now - item.created, 0)
  local points, long_points = item.total / POINT + item.base_points, nil
  if formula.vote_half_life then
    points = faded_points(item, item.faded_total, formula.vote_half_life, age, now)
  end
  local half_life = formula.long_vote_half_life
  if half_life then
    local spent_at = max(item.newest, item.base_points > 0 and item.created or 0) + formula.spent_after
    if spent_at <= now then return 0 end
    long_points = faded_points(item, item.long_total, half_life, age, now)
    local expiring_until = spent_at - settings.retention
    if item.oldest <= expiring_until then
      local expiring = item.total / POINT * 0.5 ^ (max(now - expiring_until, 0) / half_life)
      long_points = max(long_points - expiring, 0)
    end
  end
  return formula.score(points, age, item.created, item.penalty, long_points)
end

-- Lua's own conversion keeps only 14 digits.
local function exact_text(number)
  return string.format('%.17g', number)
end

-- The time of an item's first later vote, or NEVER.
local function first_vote_after(name, after)
  local found = call('ZRANGEBYSCORE', VOTES .. name, '(' .. exact_text(after), '+inf', 'LIMIT', 0, 1)
  return found[1] and from_msgpack(found[1])[AT] or NEVER
end

-- Add the votes between two times to the sums, or take them out. Gives how many there are.
local function count_between(item, after, last, sign)
  local votes = call('ZRANGEBYSCORE', VOTES .. item.name, '(' .. exact_text(after), last)
  for _, packed in ipairs(votes) do
    local vote = from_msgpack(packed)
    count(item, vote, sign, action_and_voter(vote))
  end
  return #votes
end

-- Have the sums hold just the votes that still count at `now`.
local function bring_sums_to(item, now)
  local edge, before = now - vote_lifetime, item.counted_after
  if edge < before then -- a reader has stored them for a later time
    item.counted_after = edge
    item.lagging_votes = count_between(item, edge, before, 1)
  elseif item.oldest <= edge then
    for voter, at in pairs(item.voters or {}) do
      if at <= edge then item.voters[voter] = nil end
    end
    if item.last_active <= edge then
      clear_sums(item)
    else
      item.lagging_votes, item.lagging_from = count_between(item, before, edge, -1), item.oldest
      item.oldest = first_vote_after(item.name, edge)
    end
  end
  item.counted_after = edge
end

-- Stored as an array, which packs several times faster than a map.
local function packed_item(item)
  return to_msgpack({
    item.created or false, item.created_given, item.base_points, item.penalty,
    item.blocked, item.last_active, item.merged_into or false,
    item.total, item.faded_total, item.newest,
    item.counted_after, item.oldest, item.cleanup_due,
    item.spellings or false, item.voters or false, item.order_prefix or false,
    item.actions, item.founder, item.added or false, item.edited, item.tags or false, item.long_total,
  })
end

-- With nothing packed, a new item.
local function unpacked_item(name, packed)
  local row = packed and from_msgpack(packed)
    or {false, false, 0, 1, false, 0, false, 0, 0, 0, 0, NEVER, NEVER}
  local item = {
    name = name,
    created = row[1], created_given = row[2], base_points = row[3], penalty = row[4],
    blocked = row[5], last_active = row[6], merged_into = row[7],
    total = row[8], faded_total = row[9], newest = row[10],
    counted_after = row[11], oldest = row[12], cleanup_due = row[13],
    spellings = row[14], voters = row[15],
    order_prefix = row[16], -- what stands before its name in :order, if it is listed
    stored_cleanup_due = row[13], -- its score in :due
    actions = row[17] or {}, founder = row[18] or '', added = row[19], edited = row[20] or 0,
    tags = row[21], long_total = row[22] or 0,
  }
  -- Format 1 does not say when an item was edited, so its latest activity stands in.
  if not row[17] and (item.created_given or item.blocked or item.base_points ~= 0 or item.penalty ~= 1) then
    item.added, item.edited = item.created, item.last_active
  end
  return item
end
