-- Compare one page of the prefix set with the records, and the top lists above it with their children.
-- ARGV: the last member of the page before, or nothing; the size of a page.
-- Returns {the last member, ids whose members or lists are wrong}, with an empty member at the end,
--   or nil if a key was lost.

if not position() then return nil end

local previous = ARGV[1]
local page = call('ZRANGEBYLEX', PREFIXES, '(' .. previous, '+', 'LIMIT', '0', ARGV[2])
local wrong, crowded = {}, {}

local function list_is_right(prefix, list)
  local size = (#list - 1) / ENTRY
  local whole, streams = pcall(split, prefix, stored)
  if not (whole and streams) or not is_node(prefix) then return false end
  local merged, truth = pcall(merge, streams, size + 1)
  return merged and sub(truth, 2, #list) == sub(list, 2)
    and (#truth == #list or is_partial(list)) and (size >= FLOOR or not is_partial(list))
end

for _, member in ipairs(page) do
  local id = sub(member, -5)
  local record = (call('HGET', RECORDS, id) or '') .. '\1'
  local right = byte(member, -6) == 0 and find(record, '\1' .. sub(member, 1, -7) .. '\1', 1, true)
  for length = 1, #member do
    local prefix = sub(member, 1, length)
    if crowded[prefix] == nil then
      local list = stored(prefix)
      crowded[prefix] = count(prefix) > CROWD
      if not begins(previous, prefix) then -- Or an earlier page has seen to it.
        right = right and (list and list_is_right(prefix, list) or not list and not is_node(prefix))
      end
    end
    if not crowded[prefix] then break end
  end
  if not right then wrong[#wrong + 1] = id end
end
return {page[#page] or '', wrong}
