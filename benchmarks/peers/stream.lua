-- Send each line of a file once. A line is a path or, for a POST, a path, a tab, a JSON body,
-- a tab and the visitor's address. With TIMED set, it has one connection, and times the GETs.

local ffi = require("ffi")
ffi.cdef("typedef struct { long s, ns; } moment; int clock_gettime(int, moment *);")

local lines, sent, moment, began, threads = {}, 0, ffi.new("moment"), nil, {}
times = {}

local function now()
  ffi.C.clock_gettime(1, moment)
  return tonumber(moment.s) * 1e3 + tonumber(moment.ns) / 1e6
end

function setup(thread)
  threads[1] = thread
end

function init(args)
  for line in io.lines(args[1]) do lines[#lines + 1] = line end
end

function request()
  sent = sent + 1
  local line = assert(lines[sent], "The stream ran out.")
  local path, body, address = line:match("^(.-)\t(.-)\t(.*)$")
  began = not path and now()
  if not path then return "GET " .. line .. " HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n" end
  local headers = {["Content-Type"] = "application/json", ["X-Forwarded-For"] = address}
  return wrk.format("POST", path, headers, body)
end

if os.getenv("TIMED") then
  function response()
    if began then times[#times + 1] = now() - began end
  end
end

function done(summary, latency)
  local e = summary.errors
  print(string.format('{"rate": %f, "p99_ms": %f, "requests": %d, "errors": %d, "times": [%s]}',
    summary.requests / summary.duration * 1e6, latency:percentile(99) / 1000, summary.requests,
    e.connect + e.read + e.write + e.status + e.timeout, table.concat(threads[1]:get("times"), ",")))
end
