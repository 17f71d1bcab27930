-- Replace titles with their current states, if the partition stands at the expected batch.
-- ARGV: the expected batch, the batch afterwards, then for each title its id, score and record.
--   An empty record removes the title. "=" and some JSON set only the score, and only for a record
--   with that JSON: any other is replaced by a later batch.
-- Returns the batch at which the partition now stands, or nil if a key was lost.

local at = position()
if at ~= ARGV[1] then return at end

-- Byte order. Lua's own `<` follows the server's locale.
local function before(a, b)
  local at = 1
  while at + 8 <= #a and sub(a, at, at + 7) == sub(b, at, at + 7) do at = at + 8 end
  while at < #a and byte(a, at) == byte(b, at) do at = at + 1 end
  return (byte(a, at) or 0) < (byte(b, at) or 0)
end

-- A title's first member under a prefix. A record has its keys in order, so the first found is it.
local function first_under(prefix, record, id)
  local ending = find(prefix, '\0', 1, true)
  if ending then return sub(prefix, 1, ending) .. id end
  local at = find(record, '\1' .. prefix, 1, true)
  return string.match(record, '[^\1]*', at + 1) .. '\0' .. id
end

local function without(list, id)
  local found = find(list, id, 1, true)
  while found and found % ENTRY ~= 10 do found = find(list, id, found + 1, true) end
  return found and sub(list, 1, found - 9) .. sub(list, found + 5) or list
end

-- The records of the titles that were applied or met in ties, by id.
local known = {}

-- Whether a title ranks above the entry that has so many before it.
local function leads(id, score, list, prefix, place)
  local other_score, other = read('>dc5', list, 2 + place * ENTRY)
  if score ~= other_score then return score > other_score end
  known[other] = known[other] or call('HGET', RECORDS, other)
  return before(first_under(prefix, known[id], id), first_under(prefix, known[other], other))
end

-- An incomplete list knows nothing past its last entry, so a title that beats none stays out.
local function with(list, prefix, id, score)
  local size = (#list - 1) / ENTRY
  if is_partial(list) and not leads(id, score, list, prefix, size - 1) then return list end
  local low, high = 0, size
  while low < high do
    local middle = math.floor((low + high) / 2)
    if leads(id, score, list, prefix, middle) then high = middle else low = middle + 1 end
  end
  local cut = 1 + low * ENTRY
  list = sub(list, 1, cut) .. pack('>d', score) .. id .. sub(list, cut + 1)
  return size < KEEP and list or '-' .. sub(list, 2, 1 + KEEP * ENTRY)
end

-- The nodes above these members, each with its list where that was read on the way, or else true.
-- `below` keeps each prefix's node, or false.
local function nodes_above(members)
  local nodes, below = {}, {}
  for _, member in ipairs(members) do
    local prefix = sub(member, 1, 1)
    while true do
      if below[prefix] == nil then
        local list = stored(prefix)
        below[prefix] = list and prefix or count(prefix) > CROWD and node(prefix)
        if below[prefix] then nodes[below[prefix]] = list or true end
      end
      if not below[prefix] then break end
      prefix = sub(member, 1, #below[prefix] + 1)
    end
  end
  return nodes
end

-- Swap a title's members. Returns the nodes that lost one, and drops the lists of former nodes.
local function replace(old, new)
  local kept, gone = {}, {}
  for _, member in ipairs(new) do kept[member] = true end
  for _, member in ipairs(old) do
    if not kept[member] then gone[#gone + 1] = member end
  end
  local nodes = nodes_above(gone)
  for _, member in ipairs(new) do call('ZADD', PREFIXES, 0, member) end
  for _, member in ipairs(gone) do call('ZREM', PREFIXES, member) end
  for prefix in pairs(nodes) do
    if not is_node(prefix) then
      call('HDEL', LISTS, prefix)
      nodes[prefix] = nil
    end
  end
  return nodes
end

local function apply(id, score, record)
  local old_record = call('HGET', RECORDS, id)
  if sub(record, 1, 1) == '=' then
    if not old_record or json_of(old_record) ~= sub(record, 2) then return end
    record = old_record
  end
  local members, nodes = members_of(record, id), {}
  known[id] = record
  if record ~= old_record then nodes = replace(members_of(old_record, id), members) end
  if record == '' then
    call('HDEL', RECORDS, id)
    call('ZREM', POPULARITY, id)
  else
    if record ~= old_record then call('HSET', RECORDS, id, record) end
    if call('ZADD', POPULARITY, 'CH', score, id) == 0 and record == old_record then return end
  end
  local above, ordered = nodes_above(members), {}
  for prefix in pairs(above) do nodes[prefix] = true end
  for prefix in pairs(nodes) do ordered[#ordered + 1] = prefix end
  table.sort(ordered, function(a, b) return #a > #b end) -- A list may be merged from its children's.
  for _, prefix in ipairs(ordered) do
    local was = type(above[prefix]) == 'string' and above[prefix] or stored(prefix)
    local list = was and without(was, id)
    if list and above[prefix] then list = with(list, prefix, id, tonumber(score)) end
    if not list or is_partial(list) and #list < FLOOR * ENTRY then
      list = merge(split(prefix, stored), KEEP)
    end
    if list ~= was then call('HSET', LISTS, prefix, list) end
  end
end

for i = 3, #ARGV, 3 do apply(ARGV[i], ARGV[i + 1], ARGV[i + 2]) end
call('HSET', LISTS, '', ARGV[2])
return ARGV[2]
