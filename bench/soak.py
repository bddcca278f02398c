"""A long mixed load, with the server's memory and its write-ahead log each minute.

SUPERSTEP_BIN=path/to/release/superstep python soak.py [--postgres] [--minutes 20]
"""

import time

from alone import arguments, installation, memory_mb
from compare import words
from load import wrk
from wide import Api, ToolCaller


def one_round(server, api, client):
    """Gives how many runs it made."""
    runs = sum(wrk(server.url, server.admin_key, script, 16, 1)["right"] for script in ("chain", "gate"))
    thread = client.threads.create(metadata={"kind": "chat"})["thread_id"]
    for _ in range(20):
        api.run("echo", {"messages": words(180)}, b'"ai"', thread, route="stream", stream_resumable=True)()
        client.threads.get_history(thread, limit=1)
        api.run("agent", {"messages": "go"}, b"done")()
    api.run("fan", {"numbers": list(range(2000))}, b"squares")()
    client.runs.cancel(
        thread_id := client.threads.create()["thread_id"],
        client.runs.create(thread_id, "nap", input={"seconds": 600})["run_id"],
    )
    client.threads.search(metadata={"kind": "chat"}, limit=5)
    client.threads.delete(thread_id)
    return runs + 42


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--minutes", type=int, default=20)
    parser.add_argument("--rest", type=float, default=0, help="seconds between rounds")
    args = parser.parse_args()
    with ToolCaller() as model, installation(args.postgres, OPENAI_BASE_URL=model.url, OPENAI_API_KEY="fake") as server:
        api, client, log = Api(server), server.client(), server.folder / "data" / "superstep.db-wal"
        began, runs = time.monotonic(), 0
        for minute in range(1, args.minutes + 1):
            while time.monotonic() < began + 60 * minute:
                runs += one_round(server, api, client)
                model.requests.clear()
                time.sleep(args.rest)
            wal = "" if args.postgres else f", log {log.stat().st_size / 1e6:.0f} MB"
            print(f"minute {minute}: {runs:,} runs, memory {memory_mb(server):.0f} MB{wal}", flush=True)
