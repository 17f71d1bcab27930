-- Put before every other script: the prefix set, read as a trie with a top list in each node.
-- KEYS: the prefix set, the popularity set, the top lists and the records of one partition.
--   The constants in capitals that are not set here come from scripts.py.
--
-- A member of the prefix set is its collection's prefix, a search key, NUL and a five-byte id.
-- Titles rank by score, then by member.
-- A node is a prefix with more than CROWD members that do not all go on with the same byte.
-- A top list is "+" if it holds every title under its prefix, else "-", then entries in rank order.
-- An entry is an eight-byte score and an id.
-- Every key has a member named "". In the top lists, its value is the last batch applied, and it is
-- written only once the partition is whole.

local PREFIXES, POPULARITY, LISTS, RECORDS = KEYS[1], KEYS[2], KEYS[3], KEYS[4]
local ENTRY = 13
local TOP = '\255\255\255\255\255\255'
local call, sub, byte, find = redis.call, string.sub, string.byte, string.find
local pack, read = struct.pack, struct.unpack

-- False if the partition is half built, or a key was evicted or flushed.
local function position()
  return call('EXISTS', PREFIXES, POPULARITY, RECORDS) == 3 and call('HGET', LISTS, '')
end

local function has_reached(batch)
  local at = position()
  return at and tonumber(at) >= tonumber(batch)
end

local function is_partial(list)
  return byte(list) == byte('-')
end

local function begins(text, prefix)
  return sub(text, 1, #prefix) == prefix
end

local function count(prefix)
  return call('ZLEXCOUNT', PREFIXES, '[' .. prefix, '[' .. prefix .. TOP)
end

local function range(prefix, limit)
  return call('ZRANGEBYLEX', PREFIXES, '[' .. prefix, '[' .. prefix .. TOP, 'LIMIT', '0', limit)
end

-- A record is JSON, and then each of its members in order, up to the NUL. Byte 1 comes before each.
local function json_of(record)
  return sub(record, 1, find(record, '\1', 1, true) - 1)
end

local function members_of(record, id)
  local members = {}
  for key in string.gmatch(record or '', '\1([^\1]+)') do members[#members + 1] = key .. '\0' .. id end
  return members
end

-- A list of these members' titles. One with several members appears as often.
local function rank(members)
  if #members == 0 then return '+' end
  local ids, scores, ranked = {}, {}, {}
  for i = 1, #members do ids[i] = sub(members[i], -5) end
  local texts = call('ZMSCORE', POPULARITY, unpack(ids))
  for i = 1, #ids do
    local score, at = tonumber(texts[i]), i
    while at > 1 and scores[at - 1] < score do
      scores[at], ranked[at] = scores[at - 1], ranked[at - 1]
      at = at - 1
    end
    scores[at], ranked[at] = score, ids[i]
  end
  for i = 1, #ranked do ranked[i] = pack('>dc5', scores[i], ranked[i]) end
  return '+' .. table.concat(ranked)
end

local function stored(prefix)
  return call('HGET', LISTS, prefix)
end

-- The node that has the same members as this crowded prefix.
local function node(prefix)
  local first = range(prefix, '1')[1]
  local last = call('ZREVRANGEBYLEX', PREFIXES, '[' .. prefix .. TOP, '[' .. prefix, 'LIMIT', '0', '1')[1]
  local length = #prefix
  while byte(first, length + 1) == byte(last, length + 1) do length = length + 1 end
  return sub(first, 1, length)
end

local function is_node(prefix)
  return count(prefix) > CROWD and node(prefix) == prefix
end

-- A stream reads a list entry by entry. Past the end, its score is -1.
local function seek(stream, at)
  stream.at, stream.score = at, at < #stream.list and read('>d', stream.list, at) or -1
  return stream
end

local function open(prefix, list)
  return seek({prefix = prefix, list = list, at = 0, score = 0}, 2)
end

-- Streams that share out what is under a node, in byte order: one for each crowded child, whose
-- node's list `list_of` gives, and one for each run of other children. Nil if `list_of` gives none.
local function split(prefix, list_of)
  local streams, from, to = {}, '[' .. prefix, '[' .. prefix .. TOP
  while true do
    -- A run ends before the child that would take it past CROWD members. If that leaves it empty,
    -- the child is crowded.
    local beyond = call('ZRANGEBYLEX', PREFIXES, from, to, 'LIMIT', CROWD, '1')[1]
    local child = beyond and sub(beyond, 1, #prefix + 1)
    local run = call('ZRANGEBYLEX', PREFIXES, from, child and '(' .. child or to)
    if #run > 0 then streams[#streams + 1] = open(nil, rank(run)) end
    if not child then return streams end
    from = '[' .. child
    if #run == 0 then
      from = '(' .. child .. TOP
      local list = stored(child)
      if not list then
        child = node(child)
        list = list_of(child)
      end
      if not list then return nil end
      streams[#streams + 1] = open(child, list)
    end
  end
end

-- The list of the best `limit` titles in these streams. An earlier stream wins a tie, and one that
-- runs out while incomplete gives way to its children. So no text is compared, and work depends on
-- `limit` and the length of keys, never on the number of titles.
local function merge(streams, limit)
  local entries, seen = {}, {}
  while true do
    local best, score = nil, -1
    for i = 1, #streams do
      if streams[i].score > score then best, score = i, streams[i].score end
    end
    if not best then return '+' .. table.concat(entries) end
    local stream = streams[best]
    local id = sub(stream.list, stream.at + 8, stream.at + 12)
    if not seen[id] then
      if #entries == limit then return '-' .. table.concat(entries) end
      seen[id], entries[#entries + 1] = true, sub(stream.list, stream.at, stream.at + 12)
    end
    if seek(stream, stream.at + ENTRY).score < 0 then
      table.remove(streams, best)
      if is_partial(stream.list) then
        if #entries == limit then return '-' .. table.concat(entries) end
        for i, child in ipairs(split(stream.prefix, stored)) do
          table.insert(streams, best + i - 1, child)
        end
      end
    end
  end
end
