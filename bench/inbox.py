"""Times the inbox's first page among many open questions, for each kind of caller, on both databases."""

import argparse
import json
import signal
import statistics
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
sys.path[:0] = [str(ROOT / "tests"), str(ROOT / "conformance")]
import postgres  # noqa: E402
from harness import Superstep  # noqa: E402

PER_RUN = 500


def asking(id, **policy):
    """Each run asks one question for each item."""
    nodes = {"ask": {"type": "human", "question": "Refund order {{ item }}?"} | policy}
    edges = [{"from": "__start__", "to": "ask", "each": "state.orders"}]
    return json.dumps({"id": id, "state": {"orders": {"type": "array"}}, "nodes": nodes, "edges": edges})


def milliseconds(http, path):
    """The median and the slowest of 30 requests."""
    times = []
    for _ in range(30):
        began = time.perf_counter()
        http.get(path).raise_for_status()
        times.append(1000 * (time.perf_counter() - began))
    return f"{statistics.median(times):5.1f} / {max(times):5.1f}"


def measure(superstep, count):
    superstep.load(asking("anyone"), asking("named", approvers=["lead@example.com"]), asking("quiet"))
    keys = {"admin": superstep.admin_key, "workflow token": superstep.token("anyone")}
    for name, role in [("lead", "viewer"), ("editor", "editor"), ("outsider", "editor")]:
        keys[name] = superstep.user(f"{name}@example.com", role)
    for name, workflow in [("editor", "anyone"), ("editor", "quiet"), ("outsider", "quiet")]:
        superstep.cli("user", "share", f"{name}@example.com", "--workflow", workflow, "--access", "edit")
    app, admin = superstep.start().http(keys["workflow token"]), superstep.http()
    for _ in range(count // PER_RUN // 2):
        for http, workflow in [(app, "anyone"), (admin, "named")]:
            run = {"assistant_id": workflow, "input": {"orders": list(range(PER_RUN))}}
            http.post("/api/lg/runs/wait", json=run).raise_for_status()
    print(superstep.sql("SELECT count(*) FROM questions"), "open questions; median / slowest in ms")
    time_callers(superstep, keys)
    if superstep.database_url:
        superstep.sql("ANALYZE")
        print("with statistics, which autovacuum gathers about once a minute")
        time_callers(superstep, keys)


def time_callers(superstep, keys):
    paths = {"page": "/api/approvals", "filtered": "/api/approvals?workflow_id=quiet", "count": "/api/approvals/count"}
    for name, key in keys.items():
        http = superstep.http(key)
        print(f"{name:>15}", *(f"{what} {milliseconds(http, path)}" for what, path in paths.items()), sep="   ")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("count", type=int, nargs="?", default=100_000)
    count = parser.parse_args().count
    with postgres.cluster() as cluster:
        for name, url in [("SQLite", None), ("PostgreSQL", cluster.new_database())]:
            with tempfile.TemporaryDirectory() as folder:
                superstep = Superstep(folder, url)
                print(name, end=": ")
                try:
                    measure(superstep, count)
                finally:
                    superstep.stop(signal.SIGKILL)
