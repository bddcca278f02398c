"""What a short run costs PostgreSQL, and how soon a killed server's run goes on elsewhere with the default lease.

SUPERSTEP_BIN=path/to/release/superstep python shared_database.py
"""

import signal
from pathlib import Path

import psutil

from alone import installation, report, timed_ms
from load import wrk


def cost_of_a_run(server):
    pid_file = Path(server.sql("SHOW data_directory"), "postmaster.pid")
    postmaster = psutil.Process(int(pid_file.read_text().split()[0]))

    def spent():
        written = server.sql("SELECT pg_current_wal_lsn() - '0/0'")
        stored = server.sql("SELECT pg_database_size(current_database())")
        seconds = sum(sum(process.cpu_times()[:4]) for process in [postmaster, *postmaster.children()])
        return seconds * 1000, int(written), int(stored)

    before = spent()
    runs = wrk(server.url, server.admin_key, "chain", 32, 8)["right"]
    kinds = [("processor time", "ms"), ("write-ahead log", "bytes"), ("storage", "bytes")]
    for (what, unit), first, last in zip(kinds, before, spent(), strict=True):
        report(f"{what} of a short run", (last - first) / runs, unit)


def takeover(server):
    heir = server.load("slow").twin().start()
    try:
        run = server.client().runs.create(None, "slow", input={"label": "a", "seconds": 1})
        server.stop(signal.SIGKILL)
        report(
            "from the kill to the run's end", timed_ms(lambda: heir.client().runs.join(run["thread_id"], run["run_id"]))
        )
        assert heir.client().runs.get(run["thread_id"], run["run_id"])["status"] == "success"
    finally:
        heir.stop()


if __name__ == "__main__":
    with installation(on_postgres=True) as first_server:
        cost_of_a_run(first_server)
        takeover(first_server)
