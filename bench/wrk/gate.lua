-- Runs `gate` on a new thread until it asks, then answers it. The order is the thread's id.
require "common"

local asking = {}

function request()
  local id = table.remove(asking)
  if id then return wait_for(id, '{"assistant_id":"gate","command":{"resume":true}}') end
  id = new_thread_id()
  return wait_for(id, '{"assistant_id":"gate","if_not_exists":"create","input":{"order":"' .. id .. '"}}')
end

function response(status, _, body)
  local id = body:match('"order": ?"([%x-]+)"')
  if status ~= 200 or not id then return end
  right = right + 1
  if body:find('"paid": ?true') then finished = finished + 1 else table.insert(asking, id) end
end
