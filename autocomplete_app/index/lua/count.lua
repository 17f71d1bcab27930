-- Count one request in a fixed window.
-- KEYS: the counter. ARGV: the window's length in seconds.
-- Returns {requests so far, milliseconds left}.

local requests = redis.call('INCR', KEYS[1])
redis.call('EXPIRE', KEYS[1], ARGV[1], 'NX')
return {requests, redis.call('PTTL', KEYS[1])}
