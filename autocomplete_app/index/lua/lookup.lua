-- Answer one keystroke.
-- ARGV: 1 the oldest batch that will do; 2 the limit; 3 the category's scope; 4 the kinds of way;
--   5 spellings of the text; 6 the key of a title typed in full; 7 words to find in any order;
--   8 those of them that this partition holds; 9 the text to try typos of; 10 the first and last
--   character that could stand for its first. Lists are parted by NUL, and any may be empty.
-- Returns JSON, [batch, hits, titles typed in full], or nil if the partition is lost or behind.
--   A hit is [step, divisor of its score, score, record]. Steps 0 to 2 are the spellings.

local at = position()
if not at or tonumber(at) < tonumber(ARGV[1]) then return nil end

local limit, scope, kinds = tonumber(ARGV[2]), ARGV[3], ARGV[4]
local ANY_ORDER, TYPO = 3, 4
local hits, seen = {}, {}

local function parts(text)
  local found = {}
  for part in string.gmatch(text .. '\0', '(%Z*)%z') do found[#found + 1] = part end
  return found
end

local function way(kind, text)
  return scope .. kind .. sub(text, 1, kind == 'l' and LATER_BYTES or KEY_BYTES)
end

-- A list that begins with the best `wanted` titles under a prefix.
local function best(prefix, wanted)
  local list = stored(prefix)
  if not list then return rank(range(prefix, CROWD)) end
  if byte(list) == 45 and #list < wanted * ENTRY then return merge({open(prefix, list)}, wanted) end
  return list
end

local function hit(step, divisor, score, record)
  local json = sub(record, 1, string.find(record, '\0', 1, true) - 1)
  return string.format('[%d,%d,%.17g,', step, divisor, score) .. json .. ']'
end

local function add_stream(streams, kind, text)
  local stream = open(nil, best(way(kind, text), limit))
  if stream.score >= 0 then
    stream.divisor, streams[#streams + 1] = kind == 'l' and 10 or 1, stream
  end
end

-- Fill the list from these streams by weighted score. An earlier stream wins a tie.
local function fill(step, streams)
  while #hits < limit do
    local stream, weight = nil, -1
    for i = 1, #streams do
      local other = streams[i]
      if other.score >= 0 and other.score / other.divisor > weight then
        stream, weight = other, other.score / other.divisor
      end
    end
    if not stream then return end
    local id = sub(stream.list, stream.at + 8, stream.at + 12)
    if not seen[id] then
      seen[id] = true
      hits[#hits + 1] = hit(step, stream.divisor, stream.score, call('HGET', RECORDS, id))
    end
    seek(stream, stream.at + ENTRY)
  end
end

local function phrase(step, text)
  local streams = {}
  for i = 1, #kinds do add_stream(streams, sub(kinds, i, i), text) end
  fill(step, streams)
end

-- The word with the fewest members, and its number of each kind. One with few enough ends the search.
local function rarest_of(words)
  local rarest, sizes, fewest = nil, nil, math.huge
  for _, word in ipairs(words) do
    local found, total = {}, 0
    for i = 1, #kinds do
      found[i] = count(way(sub(kinds, i, i), word))
      total = total + found[i]
    end
    if total < fewest then rarest, sizes, fewest = word, found, total end
    if fewest <= CROWD then break end
  end
  return rarest, sizes
end

-- The titles with this word that are not yet listed: all, or the best where there are too many.
local function candidates(word, sizes)
  local ids, taken = {}, {}
  local function take(id)
    if not (seen[id] or taken[id]) then taken[id], ids[#ids + 1] = true, id end
  end
  for i, size in ipairs(sizes) do
    local prefix = way(sub(kinds, i, i), word)
    if size > CANDIDATES then
      local list = stored(prefix)
      for from = 10, #list, ENTRY do take(sub(list, from, from + 4)) end
    elseif size > 0 then
      for _, member in ipairs(range(prefix, CANDIDATES)) do take(sub(member, -5)) end
    end
  end
  return ids
end

local function any_order(words, own_words)
  local rarest, sizes = rarest_of(own_words)
  local ids, find = candidates(rarest, sizes), string.find
  local records = #ids > 0 and call('HMGET', RECORDS, unpack(ids))
  for _, word in ipairs(words) do
    if word ~= rarest then
      local later, start, alternate = '\0l' .. word, '\0s' .. word, '\0a' .. word
      local kept_ids, kept = {}, {}
      for i = 1, #ids do
        local record = records[i]
        if find(record, later, 1, true) or find(record, start, 1, true)
            or find(record, alternate, 1, true) then
          kept_ids[#kept_ids + 1], kept[#kept + 1] = ids[i], record
        end
      end
      ids, records = kept_ids, kept
    end
  end
  local stream = open(nil, rank(ids, limit - #hits))
  stream.divisor = 1
  fill(ANY_ORDER, {stream})
end

local CHARACTER = '[^\128-\191][\128-\191]*'

-- Walk the text down the trie. At each place, try every mend of one typo there.
local function typos(text, block)
  local streams, tried = {}, {}
  local function try(kind, mended)
    local prefix = way(kind, mended)
    if not tried[prefix] and range(prefix, '1')[1] then add_stream(streams, kind, mended) end
    tried[prefix] = true
  end
  -- Returns whether any way goes on from `head`.
  local function mend(kind, head, first, last)
    local prefix = scope .. kind .. head
    local wrong = string.match(text, CHARACTER, #head + 1)
    local rest = sub(text, #head + #wrong + 1)
    local following = string.match(rest, CHARACTER) or ''
    local from, to, exists = '[' .. prefix .. first, '[' .. prefix .. last .. TOP, false
    for _ = 1, BRANCHES do
      local member = call('ZRANGEBYLEX', PREFIXES, from, to, 'LIMIT', '0', '1')[1]
      if not member or rest == '' then exists = exists or member break end
      local right = string.match(member, CHARACTER, #prefix + 1)
      if not right or not begins(member, prefix .. right) then break end
      if right ~= wrong then try(kind, head .. right .. rest) end
      try(kind, head .. right .. wrong .. rest)
      from, exists = '(' .. prefix .. right .. TOP, true
    end
    try(kind, head .. rest)
    try(kind, head .. following .. wrong .. sub(rest, #following + 1))
    return exists
  end
  for i = 1, #kinds do
    local kind = sub(kinds, i, i)
    for place in string.gmatch(text, '()[^\128-\191]') do
      if place > 1 and not mend(kind, sub(text, 1, place - 1), ' ', '') then break end
    end
  end
  if #streams == 0 then
    for i = 1, #kinds do mend(sub(kinds, i, i), '', block[1], block[2]) end
  end
  fill(TYPO, streams)
end

for i, text in ipairs(parts(ARGV[5])) do
  if #hits < limit then phrase(i - 1, text) end
end
if #hits < limit and ARGV[8] ~= '' then any_order(parts(ARGV[7]), parts(ARGV[8])) end
if #hits == 0 and ARGV[9] ~= '' then typos(ARGV[9], parts(ARGV[10])) end

-- A list that is not full holds every match already.
local exact = {}
if ARGV[6] ~= '' and #hits == limit then
  local wanted = math.max(limit, FLOOR)
  local list = best(scope .. 's' .. ARGV[6] .. '\0', wanted)
  for from = 2, math.min(#list, wanted * ENTRY), ENTRY do
    local score, id = read('>dc5', list, from)
    exact[#exact + 1] = hit(0, 1, score, call('HGET', RECORDS, id))
  end
end
return '[' .. at .. ',[' .. table.concat(hits, ',') .. '],[' .. table.concat(exact, ',') .. ']]'
