-- Sends requests that were built beforehand, and checks every reply.
-- Arguments: a file of whole requests, each ended by a zero byte; the text that a good reply holds;
-- the seconds to run for; "once" to stop early when each request has been answered.
-- Prints: good replies, bad replies, seconds, p99 in microseconds; then the first bad reply.

local ffi = require("ffi")
ffi.cdef([[
  typedef struct { long seconds; long nanoseconds; } instant;
  int clock_gettime(int clock, instant *result);
  int getpid(void);
  int kill(int pid, int signal);
]])
local CLOCK_REALTIME, SIGINT = 0, 2

local instant = ffi.new("instant")
local function now()
  ffi.C.clock_gettime(CLOCK_REALTIME, instant)
  return tonumber(instant.seconds) + tonumber(instant.nanoseconds) / 1e9
end

local requests, count = {}, 0
local expected, limit, once
local began, finished
-- wrk asks for one request only to parse it, and never sends that one.
local sent = -1

-- Global, so that done() can read them from the thread.
good, bad, elapsed, first_bad = 0, 0, 0, ""

function init(args)
  local file = assert(io.open(args[1], "rb"))
  for text in file:read("*a"):gmatch("([^%z]+)%z") do
    count = count + 1
    requests[count] = text
  end
  file:close()
  expected, limit, once = args[2], tonumber(args[3]), args[4] == "once"
  collectgarbage()
end

function request()
  sent = sent + 1
  if sent == 1 then began = now() end
  if finished or (once and sent > count) then return "" end -- leaves the connection idle
  return requests[(sent - 1) % count + 1]
end

function response(status, _, body)
  if finished then return end
  if status == 200 and body:find(expected, 1, true) and not body:find('"errors"', 1, true) then
    good = good + 1
  else
    bad = bad + 1
    if bad == 1 then first_bad = status .. " " .. body:sub(1, 500) end
  end
  elapsed = now() - began
  if elapsed >= limit or (once and good + bad == count) then
    finished = true
    ffi.C.kill(ffi.C.getpid(), SIGINT) -- wrk would otherwise sleep out its whole duration
  end
end

local thread
function setup(only_thread) thread = only_thread end

function done(summary, latency)
  local errors = summary.errors
  local broken = errors.connect + errors.read + errors.write + errors.timeout
  io.write(string.format("RESULT %d %d %f %d\n%s", thread:get("good"), thread:get("bad") + broken,
    thread:get("elapsed"), latency:percentile(99), thread:get("first_bad")))
end
