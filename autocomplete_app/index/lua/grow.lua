-- Build the missing top lists of a freshly loaded partition, children first.
-- ARGV: the most lists to build in this call, then the prefixes that all ways begin with.
-- Returns 1 when none is missing, 0 to be called again, and nil if a key was lost.

-- Loading would have made an evicted key again, but without its member "".
if not (position() and call('ZSCORE', PREFIXES, '') and call('ZSCORE', POPULARITY, '')
    and call('HGET', RECORDS, '')) then
  return nil
end

local budget = tonumber(ARGV[1])

local function grow(prefix)
  local list = stored(prefix)
  if list or budget <= 0 then return list end
  local streams = split(prefix, grow)
  if not streams then return nil end
  -- An only child's list is its parent's too.
  list = #streams == 1 and streams[1].list or merge(streams, KEEP)
  call('HSET', LISTS, prefix, list)
  budget = budget - 1
  return list
end

for i = 2, #ARGV do
  if count(ARGV[i]) > CROWD and not grow(ARGV[i]) then return 0 end
end
return 1
