-- Read titles by id.
-- ARGV: the oldest batch that will do; then the ids.
-- Returns {score, JSON} for each that this partition holds, or nil if it is lost or behind.

if not has_reached(ARGV[1]) then return nil end

local rows = {}
for i = 2, #ARGV do
  local record = call('HGET', RECORDS, ARGV[i])
  if record then rows[#rows + 1] = {call('ZSCORE', POPULARITY, ARGV[i]), json_of(record)} end
end
return rows
