-- Replace titles with their current states, if the partition stands at the expected batch.
-- ARGV: the expected batch, the batch afterwards, then for each title its id, score and record.
--   An empty record removes the title.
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

local function first_under(prefix, members)
  local first
  for _, member in ipairs(members) do
    if begins(member, prefix) and (not first or before(member, first)) then first = member end
  end
  return first
end

local function without(list, id)
  local found = string.find(list, id, 1, true)
  while found and found % ENTRY ~= 10 do found = string.find(list, id, found + 1, true) end
  return found and sub(list, 1, found - 9) .. sub(list, found + 5) or list
end

-- The members of the titles that were met in ties, by id.
local known = {}

-- Whether a member ranks above the entry that has so many before it.
local function leads(member, score, list, prefix, place)
  local other_score, id = read('>dc5', list, 2 + place * ENTRY)
  if score ~= other_score then return score > other_score end
  known[id] = known[id] or members_of(call('HGET', RECORDS, id), id)
  return before(member, first_under(prefix, known[id]))
end

-- An incomplete list knows nothing past its last entry, so a title that beats none stays out.
local function with(list, prefix, member, score)
  local size = (#list - 1) / ENTRY
  if byte(list) == 45 and not leads(member, score, list, prefix, size - 1) then return list end
  local low, high = 0, size
  while low < high do
    local middle = math.floor((low + high) / 2)
    if leads(member, score, list, prefix, middle) then high = middle else low = middle + 1 end
  end
  local cut = 1 + low * ENTRY
  list = sub(list, 1, cut) .. pack('>d', score) .. sub(member, -5) .. sub(list, cut + 1)
  return size < KEEP and list or '-' .. sub(list, 2, 1 + KEEP * ENTRY)
end

-- Swap a title's members, and drop the lists of prefixes that are no longer crowded.
local function replace(old, new)
  local kept = {}
  for _, member in ipairs(new) do
    kept[member] = true
    call('ZADD', PREFIXES, 0, member)
  end
  for _, member in ipairs(old) do
    if not kept[member] then
      call('ZREM', PREFIXES, member)
      for length = 1, #member do
        local prefix = sub(member, 1, length)
        if count(prefix) <= CROWD and call('HDEL', LISTS, prefix) == 0 then break end
      end
    end
  end
end

-- The crowded prefixes of old and new members, longest first, and the first new member under each.
local function crowded_prefixes(old, new)
  local prefixes, crowded, first = {}, {}, {}
  for _, members in ipairs({old, new}) do
    for _, member in ipairs(members) do
      for length = 1, #member do
        local prefix = sub(member, 1, length)
        if not crowded[prefix] then
          if not stored(prefix) and count(prefix) <= CROWD then break end
          crowded[prefix], prefixes[#prefixes + 1] = true, prefix
        end
        if members == new and (not first[prefix] or before(member, first[prefix])) then
          first[prefix] = member
        end
      end
    end
  end
  table.sort(prefixes, function(a, b) return #a > #b end)
  return prefixes, first
end

local function apply(id, score, record)
  local old_record = call('HGET', RECORDS, id)
  local old, new = members_of(old_record, id), members_of(record, id)
  known[id] = new
  if record ~= old_record then replace(old, new) end
  if record == '' then
    call('HDEL', RECORDS, id)
    call('ZREM', POPULARITY, id)
  else
    call('HSET', RECORDS, id, record)
    if call('ZADD', POPULARITY, 'CH', score, id) == 0 and record == old_record then return end
  end
  local prefixes, first = crowded_prefixes(old, new)
  for _, prefix in ipairs(prefixes) do
    local was = stored(prefix)
    local list, member = was and without(was, id), first[prefix]
    if list and member then list = with(list, prefix, member, tonumber(score)) end
    if not list or byte(list) == 45 and #list < FLOOR * ENTRY then
      list = merge(split(prefix, stored), KEEP)
    end
    if list ~= was then call('HSET', LISTS, prefix, list) end
  end
end

for i = 3, #ARGV, 3 do apply(ARGV[i], ARGV[i + 1], ARGV[i + 2]) end
call('HSET', LISTS, '', ARGV[2])
return ARGV[2]
