"""Searches, lists and throughput with 1,000,000 runs and 100,000 threads stored, all made through the API.

SUPERSTEP_BIN=path/to/release/superstep python full.py [--postgres] [--threads 100000] [--runs 1000000]
"""

import statistics

from alone import arguments, installation, median_ms, report, timed_ms
from load import wrk

SEARCHES = {
    "no filter": {},
    "metadata that 20 have": {"metadata": {"customer": "c-77"}},
    "metadata that half have": {"metadata": {"region": "r-1"}},
    "both": {"metadata": {"region": "r-1", "customer": "c-77"}},
    "their workflow": {"metadata": {"graph_id": "chain"}},
    "a rare status": {"status": "interrupted"},
    "a common status": {"status": "idle"},
    "common metadata and status": {"status": "idle", "metadata": {"region": "r-1"}},
}


def runs_per_second(server):
    loads = [wrk(server.url, server.admin_key, "chain", 32, 2) for _ in range(3)]
    return statistics.median(load["right"] / load["seconds"] for load in loads)


def fill(server, threads, runs):
    for script, table, wanted in [("threads", "threads", threads), ("chain", "runs", runs)]:
        seconds = 1
        while (stored := int(server.sql(f"SELECT COUNT(*) FROM {table}"))) < wanted:
            load = wrk(server.url, server.admin_key, script, 32, seconds, threads)
            # The numbering starts over with each load, so one load has to reach the last thread.
            missing = wanted if table == "threads" else wanted - stored - load["right"]
            seconds = max(1, int(1.1 * missing * load["seconds"] / load["right"]) + 1)
    for _ in range(20):
        server.client().runs.wait(None, "gate", input={"order": "A100"}, on_completion="keep")


def measure(server):
    http = server.http()

    def post(path, body):
        return http.post(f"/api/lg{path}", json=body).raise_for_status().json()

    for name, search in SEARCHES.items():
        assert len(post("/threads/search", search)) == 10
        report(f"threads searched by {name}", median_ms(9, lambda search=search: post("/threads/search", search)))
    [thread, *_] = post("/threads/search", SEARCHES["both"])
    report("a history", timed_ms(lambda: post(f"/threads/{thread['thread_id']}/history", {"limit": 10})))
    runs = "/api/workflows/chain/runs"
    lists = {
        "workflows": "/api/workflows",
        "runs": runs,
        "failed runs": f"{runs}?status=error",
        "inbox": "/api/approvals",
    }
    for name, path in lists.items():
        report(f"the studio's {name}", median_ms(5, lambda path=path: http.get(path).raise_for_status()))
    server.stop()
    report("start-up", timed_ms(server.start))


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--threads", type=int, default=100_000)
    parser.add_argument("--runs", type=int, default=1_000_000)
    args = parser.parse_args()
    with installation(args.postgres) as full:
        fill(full, args.threads, args.runs)
        measure(full)
        with installation(args.postgres) as empty:
            report("short runs on an empty database", runs_per_second(empty), "per s")
        report("short runs on the full one", runs_per_second(full), "per s")
