-- Fill a list from the top lists of some prefixes.
-- ARGV: the oldest batch that will do; the limit; then each prefix, and the divisor of its scores.
-- Returns {the prefix's number, score, JSON} for each title, or nil if the partition is lost or
--   behind. An earlier prefix wins a tie.

if not has_reached(ARGV[1]) then return nil end

local limit, streams = tonumber(ARGV[2]), {}

-- A stream that reaches to the best `limit` titles under a prefix, or nil if there are none.
local function best(prefix)
  local list = stored(prefix)
  if not list then
    local members = range(prefix, tostring(CROWD + 1))
    if #members <= CROWD then return members[1] and open(nil, rank(members)) end
    prefix = node(prefix)
    list = stored(prefix)
  end
  if is_partial(list) and #list < limit * ENTRY then list = merge({open(prefix, list)}, limit) end
  return open(nil, list)
end

for i = 3, #ARGV, 2 do
  local stream = best(ARGV[i])
  if stream then
    stream.number, stream.divisor = (i - 1) / 2, tonumber(ARGV[i + 1])
    streams[#streams + 1] = stream
  end
end

local rows, seen = {}, {}
while #rows < limit do
  local stream, weight = nil, -1
  for _, other in ipairs(streams) do
    if other.score >= 0 and other.score / other.divisor > weight then
      stream, weight = other, other.score / other.divisor
    end
  end
  if not stream then break end
  local id = sub(stream.list, stream.at + 8, stream.at + 12)
  if not seen[id] then
    local json = json_of(call('HGET', RECORDS, id))
    seen[id], rows[#rows + 1] = true, {stream.number, string.format('%.17g', stream.score), json}
  end
  seek(stream, stream.at + ENTRY)
end
return rows
