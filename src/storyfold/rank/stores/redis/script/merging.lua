-- Moving a merged item's votes, over as many calls as that takes.
--
-- The merge is logged once, and ends as if it had been made at once, as it is in SQL. Its votes wait
-- in :merging:votes and :merging:voters, and move a source at a time. Sources do not affect each
-- other, so a vote or a withdrawal meanwhile just moves its own first. Any process may take the next
-- step, and readers do once :merging:pulse has lapsed. A board has one such merge at a time.
-- The steps are in other_changes.lua.

-- How long until a source counts again. A named voter has no key, and so a source that ends in NUL.
local function repeat_after(source)
  return string.byte(source, -1) == 0 and formula.repeat_after or NEVER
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
      record(item, vote, to_msgpack(vote), action_and_voter(vote))
      before = at
    end
  end
  if #held > 0 then call('HSET', VOTERS .. item.name, source, to_msgpack(held)) end
  return #waiting
end
