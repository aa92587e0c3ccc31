-- Runs commands on one user's keys if the head still has the expected version. It knows no rules.
--
-- KEYS     the key of each command, in order; the last is the head
-- ARGV[1]  the bytes that the head must start with; a missing head counts as zeros
-- ARGV[2…] for each key: the command's name, the number of its arguments, and those arguments
-- Returns  1 when the commands ran, else the head as it stands

local head = redis.call('GET', KEYS[#KEYS]) or ''
local expected = ARGV[1]
if (head == '' and string.rep('\0', #expected) or string.sub(head, 1, #expected)) ~= expected then
  return head
end

-- Redis does not roll a script back, so a key of the wrong type must fail before the first write.
local at = 4 + ARGV[3]
for i = 2, #KEYS - 1 do
  if ARGV[at] == 'BITFIELD' then
    redis.call('STRLEN', KEYS[i])
  end
  at = at + 2 + ARGV[at + 1]
end

at = 2
for i = 1, #KEYS do
  local last = at + 1 + ARGV[at + 1]
  redis.call(ARGV[at], KEYS[i], unpack(ARGV, at + 2, last))
  at = last + 1
end
return 1
