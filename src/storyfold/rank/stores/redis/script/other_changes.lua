-- What each change but a vote does to a board in Redis.

local BEGUN = 2 -- the outcome of a merge whose sender is to take its other steps
local PULSE_MILLISECONDS = 250

-- False for JSON's null, which in Lua would be true.
local function given(value)
  return value ~= cjson.null and value
end

-- The latest `min_voters` among the votes that count, with their times.
local function latest_voters(item)
  local voters, found = {}, 0
  local start, page_size = 0, 2 * settings.min_voters
  repeat
    local page = call('ZREVRANGE', NAMED .. item.name, start, start + page_size - 1)
    for _, packed in ipairs(page) do
      local vote = from_msgpack(packed)
      if found == settings.min_voters or vote[AT] <= item.counted_after then return voters end
      local _, voter = action_and_voter(vote)
      if not voters[voter] then voters[voter], found = vote[AT], found + 1 end
    end
    start = start + page_size
  until #page < page_size
  return voters
end

-- Take out a source's votes, and give them.
local function erase(item, action, voter, key)
  local votes = delete_votes(item.name, action .. '\0' .. voter .. '\0' .. key, NEVER)
  for _, vote in ipairs(votes) do count(item, vote, -1, action, voter) end
  if #votes > 0 and item.voters and item.voters[voter] then item.voters = latest_voters(item) end
  return votes
end

function changes.withdraw(name, action, voter, key)
  local _, item = follow_merges(name)
  if not item then return NO_EFFECT end
  move_source(item, action .. '\0' .. voter .. '\0' .. key)
  for _, vote in ipairs(erase(item, action, voter, key)) do
    if vote[AT] > expired_until() then return DONE end
  end
  return NO_EFFECT
end

local function forget_on(item, voter)
  local had_votes, voted_at_birth = false, false
  for action in pairs(item.actions) do
    for _, vote in ipairs(erase(item, action, voter, '')) do
      if vote[AT] > expired_until() then
        had_votes = true
        voted_at_birth = voted_at_birth or vote[AT] == item.created
      end
    end
  end
  local gave_birth = item.founder == voter
    or item.founder == '' and voted_at_birth and item.created ~= item.added
  if gave_birth then item.founder = '' end
  if gave_birth and item.created > expired_until() then
    local first_vote = first_vote_after(item.name, expired_until())
    if item.added and item.added <= first_vote then
      item.created, item.created_given = item.added, true
    else
      item.created = first_vote < NEVER and max(first_vote, item.created)
    end
  elseif not had_votes then
    return
  end
  local last = call('ZREVRANGE', VOTES .. item.name, 0, 0)[1]
  item.last_active = max(item.edited, last and from_msgpack(last)[AT] or 0, item.created or 0)
  item_to_change(item.name) -- deletes it, if only those votes kept it from expiring
end

function changes.forget(voter, names)
  for _, name in ipairs(names) do
    local _, item = follow_merges(name)
    if item then forget_on(item, voter) end
  end
  return DONE
end

function changes.add(name, clock, created, base_points, penalty, tags)
  advance_time(given(created) or 0)
  local item = find_or_make(name, clock)
  if given(created) or not item.created then
    item.created = given(created) or clock
    item.created_given = true
    item.added, item.founder = item.created, ''
    advance_time(item.created)
  end
  item.added = item.added or clock
  if given(tags) then
    unlist(item)
    item.tags = #tags > 0 and tags
  end
  item.base_points = given(base_points) or item.base_points
  item.penalty = given(penalty) or item.penalty
  return DONE
end

function changes.block(name, clock, blocked)
  find_or_make(name, clock).blocked = blocked
  return DONE
end

function changes.words(words, blocked)
  local is_blocked, lines = {}, {}
  for word in string.gmatch(call('HGET', BOARD, 'words') or '', '[^\n]+') do is_blocked[word] = true end
  for _, word in ipairs(words) do is_blocked[word] = blocked or nil end
  for word in pairs(is_blocked) do lines[#lines + 1] = word end
  call('HSET', BOARD, 'words', table.concat(lines, '\n'))
  return DONE
end

-- Move the earliest of the votes that wait for a merge.
local function merge_step()
  local item = item_to_change(state.merging.into)
  if not item then return end
  local waiting = BOARD .. ':merging:votes'
  local seen, moved = 0, 0
  for _, packed in ipairs(call('ZRANGE', waiting, 0, VOTES_A_CALL - 1)) do
    if moved >= VOTES_A_CALL then break end
    moved = moved + move_source(item, from_msgpack(packed)[SOURCE])
    seen = seen + 1
  end
  if call('ZCARD', waiting) == seen then return end_merge() end
  call('ZREMRANGEBYRANK', waiting, 0, seen - 1)
  call('SET', BOARD .. ':merging:pulse', 1, 'PX', PULSE_MILLISECONDS)
end

local function begin_merge(from, into)
  if call('EXISTS', VOTES .. from) == 0 then return end
  call('RENAME', VOTES .. from, BOARD .. ':merging:votes')
  call('RENAME', VOTERS .. from, BOARD .. ':merging:voters')
  state.merging = {from = from, into = into, expired_until = expired_until()}
  merge_step()
end

function changes.merge(name, clock, into)
  local merged = find_or_make(name, clock)
  local target = find_or_make(into, clock)
  if merged == target then return NO_EFFECT end
  if merged.created and merged.created < (target.created or NEVER) then
    target.created, target.founder = merged.created, merged.founder
  end
  if merged.added and merged.added < (target.added or NEVER) then target.added = merged.added end
  target.created_given = target.created_given or merged.created_given
  target.base_points = target.base_points + merged.base_points
  begin_merge(merged.name, target.name)
  delete_item(merged)
  local redirect = new_item(merged.name)
  redirect.last_active = merged.last_active
  redirect.merged_into = target.name
  return state.merging and BEGUN or DONE
end

function changes.remove(name)
  local item = item_to_change(name)
  if not item then return NO_EFFECT end
  delete_item(item)
  return DONE
end

function changes.put(
  name, created, created_given, base_points, penalty, blocked, last_active, merged_into,
  founder, added, edited, tags
)
  local item = new_item(name)
  item.created = given(created)
  item.created_given = created_given
  item.base_points = base_points
  item.penalty = penalty
  item.blocked = blocked
  item.last_active = last_active
  item.merged_into = given(merged_into)
  item.founder = founder
  item.added = given(added)
  item.edited = edited
  item.tags = #tags > 0 and tags
  return DONE
end

function changes.keep(name, action, voter, key, at, times, spelling)
  local item = item_to_change(name) or new_item(name)
  local source = action .. '\0' .. voter .. '\0' .. key
  local vote, of_source = {source, at, times, spelling}, votes_in(VOTERS .. name, source)
  of_source[#of_source + 1] = vote
  call('HSET', VOTERS .. name, source, to_msgpack(of_source))
  record(item, vote, to_msgpack(vote), action, voter)
  return DONE
end
