-- Build the missing top lists of a freshly loaded partition, children first, and mark it whole.
-- ARGV: the most lists to build in this call; the batch at which the partition stands; how many
--   members, titles and lists it has; the bytes that members begin with.
-- Returns -1 once it is whole, and nil if some of what was loaded is lost. Otherwise it returns the
-- number of lists, for the next call.

local members, titles, lists = tonumber(ARGV[3]), tonumber(ARGV[4]), tonumber(ARGV[5])
-- Each key also has its member "".
if call('ZCARD', PREFIXES) - 1 ~= members or call('ZCARD', POPULARITY) - 1 ~= titles
    or call('HLEN', RECORDS) - 1 ~= titles or call('HLEN', LISTS) ~= lists then
  return nil
end

local budget = tonumber(ARGV[1])

local function build(prefix)
  local list = stored(prefix)
  if list or budget <= 0 then return list end
  local streams = split(prefix, build)
  if not streams then return nil end
  list = merge(streams, KEEP)
  call('HSET', LISTS, prefix, list)
  budget = budget - 1
  return list
end

for root in string.gmatch(ARGV[6], '.') do
  if count(root) > CROWD and not build(node(root)) then return call('HLEN', LISTS) end
end
call('HSET', LISTS, '', ARGV[2])
return -1
