"""Several servers on one PostgreSQL database."""

import signal
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import postgres
from harness import Superstep, refusal, until
from peers.service import Answer
from support import column

CALLS = """
id: calls
state: {path: {type: string}}
nodes: {call: {type: http, method: POST, url: "SERVICE/{{ state.path }}"}}
edges: [{from: __start__, to: call}]
"""


@pytest.fixture
def pair(cluster, tmp_path, service):
    """Two servers that were started together on an empty database."""
    url = cluster.new_database()
    servers = [Superstep(tmp_path, url) for _ in range(2)]
    for server in servers:
        server.env["STUDIO_ALLOW_HOSTS"] = "127.0.0.1"
    list(ThreadPoolExecutor().map(Superstep.start, servers))
    servers[1]._admin_key = servers[0].load("slow", "loop", CALLS.replace("SERVICE", service.url)).admin_key
    yield servers
    for server in servers:
        server.stop(signal.SIGKILL)


def test_only_one_of_the_servers_that_start_together_installs_the_example(pair):
    assert sum(server.log.count("The workflow `example` is installed") for server in pair) == 1


def test_a_run_is_streamed_queued_behind_and_cancelled_from_another_server(pair):
    here, there = (server.client() for server in pair)
    thread = here.threads.create()["thread_id"]
    first = here.runs.create(thread, "slow", input={"label": "a", "seconds": 600})["run_id"]
    options = {"multitask_strategy": "enqueue", "stream_mode": "updates"}
    stream = there.runs.stream(thread, "slow", input={"label": "b", "seconds": 0}, **options)
    cancel = ThreadPoolExecutor().submit(
        lambda: until(lambda: len(here.runs.list(thread)) == 2) and there.runs.cancel(thread, first)
    )
    assert [node for part in stream if part.event == "updates" for node in part.data] == ["begin", "pause", "finish"]
    cancel.result()
    assert column(here.runs.list(thread), "status") == ["success", "interrupted"]


def test_events_are_stored_for_other_servers_only_while_one_listens(pair):
    client = pair[0].client()
    client.runs.wait(None, "loop", input={"target": 2})
    assert pair[0].sql("SELECT COUNT(stream) FROM journal") == "0"


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM], ids=["killed", "stopped"])
def test_the_other_server_finishes_the_runs_of_one_that_is_gone(pair, how):
    run = pair[0].client().runs.create(None, "slow", input={"label": "a", "seconds": 1})
    pair[0].stop(how)
    assert pair[1].client().runs.join(run["thread_id"], run["run_id"])["log"] == ["begin:a", "finish:a"]


def test_a_call_that_takes_three_leases_is_made_once(pair, service):
    service.script.append(Answer({}, hold=(hold := threading.Event())))
    run = pair[0].client().runs.create(None, "calls", input={"path": "a"})
    # The other server's own run measures the time.
    pair[1].client().runs.wait(None, "slow", input={"label": "a", "seconds": 6})
    hold.set()
    assert pair[1].client().runs.join(run["thread_id"], run["run_id"]) == {"path": "a"}
    assert len(service.requests) == 1


def test_each_tick_of_a_cron_starts_one_run(pair):
    client = pair[0].client()
    thread = client.threads.create()["thread_id"]
    client.crons.create_for_thread(thread, "loop", schedule="* * * * * *", input={"target": 0})
    until(lambda: len(client.runs.list(thread)) >= 3)
    assert pair[0].sql("SELECT COUNT(*) = COUNT(DISTINCT idempotency) FROM runs") == "t"


def test_the_service_resumes_by_itself_after_the_database_was_away(tmp_path):
    with postgres.cluster() as cluster:
        server = Superstep(tmp_path, cluster.url()).load("slow").start()
        try:
            client = server.client()
            run = client.runs.create(None, "slow", input={"label": "a", "seconds": 1})
            cluster.crash()
            with server.http() as http:
                assert refusal(http.post("/api/lg/threads", json={})) == (503, "DATABASE_UNAVAILABLE")
                cluster.start()
                until(lambda: http.post("/api/lg/threads", json={}).status_code == 200)
            assert client.runs.join(run["thread_id"], run["run_id"])["log"] == ["begin:a", "finish:a"]
        finally:
            server.stop(signal.SIGKILL)


def test_tls_is_verified(tmp_path):
    with postgres.cluster() as cluster:
        certificate, key = f"{cluster.folder}/server.crt", f"{cluster.folder}/server.key"
        make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=postgres"
        extensions = ["-addext", "subjectAltName=IP:127.0.0.1", "-addext", "basicConstraints=critical,CA:FALSE"]
        command = [*make.split(), *extensions, "-out", certificate, "-keyout", key]
        subprocess.run(command, user=cluster.user, check=True, capture_output=True)

        def refusal_with(query):
            return Superstep(tmp_path, f"{cluster.url()}?{query}").cli("user", "list", check=False).stderr

        assert "TLS" in refusal_with("sslmode=require")
        cluster.crash()
        cluster.start("ssl=on")
        assert "certificate" in refusal_with("sslmode=require")
        assert refusal_with(f"sslmode=verify-full&sslrootcert={certificate}") == ""
