-- Creates the numbered threads: 20 for each customer, and half of all in each region.
require "common"

function request()
  sent = sent + 1
  local number = sent % count
  local body = string.format('{"thread_id":"%s","if_exists":"do_nothing","metadata":{"customer":"c-%d","region":"r-%d"}}',
    numbered_thread_id(number), math.floor(number / 20), number % 2)
  return wrk.format("POST", prefix .. "/threads", nil, body)
end

function response(status) if status == 200 then right = right + 1 end end
