"""Times the studio's history routes on a workflow with many runs: `python bench/history.py [RUNS]`.

One real run is copied in SQL. The copies span 30 days; one in 1,000 failed, and a viewer owns only the oldest 20.
"""

import statistics
import sys
import tempfile
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "conformance"))
sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))

import postgres
from harness import Superstep
from studio import first_admin, flow

RUNS = int(sys.argv[1]) if sys.argv[1:] else 100_000
DAYS = 30


def copy_runs(superstep, viewer):
    new_id = "gen_random_uuid()" if superstep.database_url else "randomblob(16)"
    numbers = f"WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < {RUNS})"
    age = f"({RUNS} - n) * CAST({DAYS * 86_400_000_000 // RUNS} AS BIGINT)"
    threads = {"key": "n", "id": new_id, "owner": f"CASE WHEN n <= 20 THEN 'user:{viewer}' ELSE owner END"}
    same = "end_user listed workflow_id metadata status open_runs seq revision ttl_keeps_latest"
    threads |= {name: name for name in same.split()}
    runs = {"id": new_id, "thread_key": "n", "started_at": f"started_at - {age}"}
    runs["status"] = "CASE WHEN n % 1000 = 0 THEN 'error' ELSE status END"
    runs["caller_kind"] = "CASE WHEN n <= 20 THEN 'user' ELSE caller_kind END"
    same = "thread_id workflow_id workflow_version assistant_id paused caller_name metadata plan ending attempt"
    runs |= {name: name for name in f"{same} input_tokens output_tokens due_at".split()}
    for table, columns in ("threads", threads), ("runs", runs):
        columns |= {name: f"{name} - {age}" for name in ("created_at", "updated_at")}
        names, values = ", ".join(columns), ", ".join(columns.values())
        superstep.sql(f"{numbers} INSERT INTO {table} ({names}) SELECT {values} FROM numbers, {table} ORDER BY n")
    if superstep.database_url:
        superstep.sql("VACUUM ANALYZE")


def measure(superstep):
    admin = first_admin(superstep)
    admin.create(flow("busy"))
    viewer = admin.invite("viewer", "viewer")
    admin.share("busy", viewer, "view")
    admin.holder("busy").run("busy")
    copy_runs(superstep, viewer.user["id"])

    def ago(days):
        return (datetime.now(UTC) - timedelta(days=days)).strftime("%Y-%m-%dT%H:%M:%SZ")

    cursor = admin.ok("GET", f"/workflows/busy/runs?until={ago(DAYS - 1)}")["next_cursor"]
    chart = f"activity?since={ago(DAYS)}&bucket_seconds=86400"
    for label, page, path in [
        ("First page", admin, "runs"),
        ("A page near the end", admin, f"runs?cursor={cursor}"),
        ("Failed runs", admin, "runs?status=error"),
        ("A status that no run has", admin, "runs?status=waiting"),
        ("A caller that no run has", admin, "runs?caller=cron"),
        ("A viewer's own runs", viewer, "runs"),
        ("Chart of a day", admin, f"activity?since={ago(1)}&bucket_seconds=3600"),
        ("Chart of all runs", admin, chart),
        ("A viewer's chart", viewer, chart),
    ]:
        times = []
        for _ in range(15):
            started = time.perf_counter()
            page.items(f"/workflows/busy/{path}")
            times.append(time.perf_counter() - started)
        yield label, statistics.median(times) * 1000


def timings(url):
    with tempfile.TemporaryDirectory() as folder:
        superstep = Superstep(folder, url)
        try:
            return dict(measure(superstep))
        finally:
            superstep.stop()


with postgres.cluster() as cluster:
    embedded, shared = timings(None), timings(cluster.new_database())
print("| Request | SQLite | PostgreSQL |\n| --- | ---: | ---: |")
for label in embedded:
    print(f"| {label} | {embedded[label]:.0f} ms | {shared[label]:.0f} ms |")
