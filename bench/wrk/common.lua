-- What the scripts share. Only right answers are counted.
local threads = {}
function setup(thread) table.insert(threads, thread) end

function init(args)
  right, finished, sent, salt, count = 0, 0, 0, args[2], tonumber(args[3])
  prefix = wrk.path:gsub("/$", "")
  wrk.headers["Content-Type"] = "application/json"
  wrk.headers["x-api-key"] = args[1]
end

function new_thread_id()
  sent = sent + 1
  return string.format("%08x-%s-4000-8000-%012x", math.random(0, 0x7fffffff), salt, sent)
end

-- The id of one of a fixed set of threads, scattered as clients' own ids are.
function numbered_thread_id(number)
  return string.format("%08x-0000-4000-8000-%012x", number * 2654435761 % 0x7fffffff, number)
end

function wait_for(thread_id, body)
  return wrk.format("POST", prefix .. "/threads/" .. thread_id .. "/runs/wait", nil, body)
end

function done(summary, latency)
  io.write(string.format('{"right":%d,"finished":%d,"all":%d,"seconds":%f,"p50":%f,"p99":%f}\n',
    threads[1]:get("right"), threads[1]:get("finished"), summary.requests, summary.duration / 1e6,
    latency:percentile(50) / 1e3, latency:percentile(99) / 1e3))
end
