-- Each request runs `chain`: on a new thread, or given a count, on the next of so many numbered threads.
require "common"

function request()
  local id = new_thread_id()
  local body = '{"assistant_id":"chain","if_not_exists":"create","input":{"message":"where is order a100"}}'
  return wait_for(count > 0 and numbered_thread_id(sent % count) or id, body)
end

function response(status, _, body)
  if status == 200 and body:find("WHERE IS ORDER A100:19", 1, true) then right = right + 1 end
end
