-- Count one request for each key, in a fixed window.
-- KEYS: the counters. ARGV: the window's length in seconds.
-- Returns {requests so far, milliseconds left} for each.

local counts = {}
for i, key in ipairs(KEYS) do
  local requests = redis.call('INCR', key)
  redis.call('EXPIRE', key, ARGV[1], 'NX')
  counts[i] = {requests, redis.call('PTTL', key)}
end
return counts
