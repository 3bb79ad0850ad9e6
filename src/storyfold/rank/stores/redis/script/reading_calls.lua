-- The ordinary calls that only read.

local ORDER_PREFIX_BYTES = 8

-- A list may show a merge that is under way, but not one whose process has died. A scan waits.
if state and state.merging then
  local is_scan = call_name == 'items' or call_name == 'votes' or call_name == 'traces'
  local is_list = call_name == 'page' or call_name == 'named'
  if is_scan or is_list and call('EXISTS', BOARD .. ':merging:pulse') == 0 then return MERGING end
end

local function keys_and_values(map)
  local flat = {}
  if map then
    for key, value in pairs(map) do
      flat[#flat + 1] = key
      flat[#flat + 1] = exact_text(value)
    end
  end
  return flat
end

-- What a list needs of an item.
local function brief_reply(item)
  local numbers = struct.pack(
    '<dBddBddddddI4d', item.created or 0, item.created_given and 1 or 0, item.base_points, item.penalty,
    item.blocked and 1 or 0, item.last_active, item.total, item.faded_total, item.long_total,
    item.newest, item.oldest, item.lagging_votes or 0, item.lagging_from or NEVER
  )
  return {item.name, numbers, keys_and_values(item.spellings), keys_and_values(item.voters)}
end

local function full_reply(item)
  return {
    brief_reply(item), item.merged_into or '', item.founder,
    struct.pack('<dd', item.added or 0, item.edited), item.tags or {}, keys_and_values(item.actions),
  }
end

local function state_reply()
  local words = call('HGET', BOARD, 'words') or ''
  return {settings_json, exact_text(state.latest), exact_text(state.bounds_time), words}
end

local function stored_item(name)
  local packed = call('HGET', ITEMS, name)
  return packed and unpacked_item(name, packed)
end

if call_name == 'state' then
  return state_reply()

elseif call_name == 'page' then
  local asked_time, page_size, tag, last_score, last_member = unpack(ARGV, FIRST_ARGUMENT)
  local now = max(tonumber(asked_time), state.bounds_time)
  local order = tag == '' and ORDER or TAG .. tag
  local start = 0
  if last_score then
    -- By rank, items that others move would be skipped. So the rank is that of a member put just
    -- after the last one: no name holds a NUL.
    local marker = last_member .. '\0'
    call('ZADD', order, last_score, marker)
    start = call('ZRANK', order, marker)
    call('ZREM', order, marker)
  end
  local members_and_scores = call('ZRANGE', order, start, start + page_size - 1, 'WITHSCORES')
  local items = {}
  for index = 1, #members_and_scores, 2 do
    local item = stored_item(string.sub(members_and_scores[index], ORDER_PREFIX_BYTES + 1))
    bring_sums_to(item, now)
    items[#items + 1] = brief_reply(item)
  end
  return {state_reply(), members_and_scores, items}

elseif call_name == 'named' then -- takes a time, and then names
  local now = max(tonumber(ARGV[FIRST_ARGUMENT]), state.bounds_time)
  local items = {}
  for index = FIRST_ARGUMENT + 1, #ARGV do
    local item = stored_item(ARGV[index])
    if item then
      bring_sums_to(item, now)
      items[#items + 1] = full_reply(item)
    end
  end
  return {state_reply(), items}

elseif call_name == 'items' then -- a slice of them, by a cursor
  local cursor, names_and_items = unpack(call('HSCAN', ITEMS, ARGV[FIRST_ARGUMENT], 'COUNT', 500))
  local items = {}
  for index = 1, #names_and_items, 2 do
    local item = unpacked_item(names_and_items[index], names_and_items[index + 1])
    if item.last_active > expired_until() or item.blocked then
      items[#items + 1] = full_reply(item)
    end
  end
  return {cursor, items}

elseif call_name == 'votes' then -- of the items named, the first from a cursor, until a slice is full
  local cursor, names = ARGV[FIRST_ARGUMENT], {unpack(ARGV, FIRST_ARGUMENT + 1)}
  local votes = {}
  local items_finished = 0
  while items_finished < #names and #votes < 1000 do
    local name = names[items_finished + 1]
    local sources_and_votes
    cursor, sources_and_votes = unpack(call('HSCAN', VOTERS .. name, cursor, 'COUNT', 500))
    for index = 2, #sources_and_votes, 2 do
      for _, vote in ipairs(from_msgpack(sources_and_votes[index])) do
        if vote[AT] > expired_until() then
          votes[#votes + 1] = {name, vote[SOURCE], exact_text(vote[AT]), vote[TIMES], vote[SPELLING]}
        end
      end
    end
    if cursor == SCAN_END then items_finished = items_finished + 1 end
  end
  return {cursor, items_finished, votes}

elseif call_name == 'traces' then -- of a voter, in a slice of the items: names and numbers of votes
  -- An index by voter would spare this scan, but cost every vote its time and memory.
  local cursor, voter = unpack(ARGV, FIRST_ARGUMENT)
  local names_and_items
  cursor, names_and_items = unpack(call('HSCAN', ITEMS, cursor, 'COUNT', 120))
  local traces = {}
  for index = 1, #names_and_items, 2 do
    local item = unpacked_item(names_and_items[index], names_and_items[index + 1])
    -- The scan may have passed the item that took this one's votes before it took them.
    while item.merged_into do item = stored_item(item.merged_into) or unpacked_item(item.name) end
    local is_traced, unexpired = item.founder == voter, 0
    for action in pairs(item.actions) do
      for _, vote in ipairs(votes_in(VOTERS .. item.name, action .. '\0' .. voter .. '\0')) do
        is_traced = true
        if vote[AT] > expired_until() then unexpired = unexpired + 1 end
      end
    end
    if is_traced then traces[#traces + 1] = {item.name, unexpired} end
  end
  return {cursor, traces}
end
