-- Send each line of a file once. A line is a path or, for a POST, a path, a tab, a JSON body,
-- a tab and the visitor's address.

local lines, sent = {}, 0

function init(args)
  for line in io.lines(args[1]) do lines[#lines + 1] = line end
end

function request()
  sent = sent + 1
  local line = assert(lines[sent], "The stream ran out.")
  local path, body, address = line:match("^(.-)\t(.-)\t(.*)$")
  if not path then return "GET " .. line .. " HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n" end
  local headers = {["Content-Type"] = "application/json", ["X-Forwarded-For"] = address}
  return wrk.format("POST", path, headers, body)
end

function done(summary, latency)
  local e = summary.errors
  print(string.format('{"rate": %f, "p50_ms": %f, "p99_ms": %f, "requests": %d, "errors": %d}',
    summary.requests / summary.duration * 1e6, latency:percentile(50) / 1000,
    latency:percentile(99) / 1000, summary.requests,
    e.connect + e.read + e.write + e.status + e.timeout))
end
