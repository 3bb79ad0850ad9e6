-- Moving a merged item's votes, over as many calls as that takes.
--
-- The merge is logged once, and ends as if it had been made at once, as it is in SQL. Its votes wait
-- in :merging:votes and :merging:voters, and move a source at a time. Sources do not affect each
-- other, so a vote or a withdrawal meanwhile just moves its own first. Any process may take the next
-- step, and readers do once :merging:pulse has lapsed. A board has one such merge at a time.

local PULSE_MILLISECONDS = 250

-- How long until a source counts again. A named voter has no key, and so a source that ends in NUL.
local function repeat_after(source)
  return formula.repeat_after and string.byte(source, -1) == 0 and formula.repeat_after or NEVER
end

-- If a source has votes that wait for this item, move them. Gives how many there were.
local function move_source(item, source)
  local merging = state.merging
  if not merging or merging.into ~= item.name then return 0 end
  local waiting = votes_in(BOARD .. ':merging:voters', source)
  if #waiting == 0 then return 0 end
  call('HDEL', BOARD .. ':merging:voters', source)
  local held = votes_in(VOTERS .. item.name, source)
  local held_times = {}
  for _, vote in ipairs(held) do
    if vote[AT] > merging.expired_until then held_times[#held_times + 1] = vote[AT] end
  end
  table.sort(held_times)
  table.sort(waiting, function(one, other) return one[AT] < other[AT] end)

  local apart = repeat_after(source)
  local before, next_held = -NEVER, 1 -- the time of the vote before this one, and the place of the next
  for _, vote in ipairs(waiting) do
    local at = vote[AT]
    while (held_times[next_held] or NEVER) <= at do
      before = held_times[next_held]
      next_held = next_held + 1
    end
    local after = held_times[next_held] or 2 * NEVER
    if at > merging.expired_until and at - before >= apart and after - at >= apart then
      -- Among search terms, the merged name is one more spelling.
      if settings.normalize and vote[SPELLING] == '' then vote[SPELLING] = merging.from end
      held[#held + 1] = vote
      record(item, vote, action_and_voter(vote))
      before = at
    end
  end
  if #held > 0 then call('HSET', VOTERS .. item.name, source, to_msgpack(held)) end
  return #waiting
end

-- Move the earliest of the votes that wait.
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
