"""What happens once, later or never again: idempotent creates, TTL, pruning and crons after downtime."""

import time
import uuid
from concurrent.futures import ThreadPoolExecutor

from harness import until
from lg_support import events_in, new_thread, refused
from support import APPROVED, REFUND, column, interrupt_ids, moment

RUN = {"assistant_id": "loop", "input": {"target": 1}}


def test_a_repeated_create_gives_the_first_run(shared):
    http, key = shared.http(), {"idempotency-key": uuid.uuid4().hex}
    path = f"/api/lg/threads/{new_thread(shared.client())}/runs"
    with ThreadPoolExecutor(8) as pool:
        made = pool.map(lambda _: http.post(path, json=RUN | {"stream_resumable": True}, headers=key), range(8))
        [first] = {reply.json()["run_id"] for reply in made}
    assert http.post(f"{path}/wait", json=RUN, headers=key).json() == {"target": 1, "count": 1}
    streamed = events_in(http.post(f"{path}/stream", json=RUN, headers=key).text)
    assert (streamed[0][2]["run_id"], streamed[-1][2]) == (first, {"target": 1, "count": 1})
    assert column(http.get(path).json(), "run_id") == [first]


def test_a_key_belongs_to_its_caller_and_covers_runs_without_a_thread(shared):
    key, own, others = {"idempotency-key": uuid.uuid4().hex}, shared.http(), shared.http(shared.token("loop"))
    first, again, other = (
        http.post("/api/lg/runs", json=RUN, headers=key).json()["run_id"] for http in (own, own, others)
    )
    assert first == again != other
    batches = [column(own.post("/api/lg/runs/batch", json=[RUN, RUN], headers=key).json(), "run_id") for _ in range(2)]
    assert batches[0] == batches[1]
    assert len({first, *batches[0]}) == 3


def test_a_ttl_deletes_or_prunes_a_thread_unless_it_is_busy(shared):
    client = shared.client()
    busy, pruned, deleted = (new_thread(client) for _ in range(3))
    run = client.runs.create(busy, "slow", input={"label": "a", "seconds": 60})
    client.runs.wait(pruned, "loop", input={"target": 3})
    for thread, strategy in [(busy, "delete"), (pruned, "keep_latest"), (deleted, "delete")]:
        client.threads.update(thread, metadata={}, ttl={"ttl": 0.001, "strategy": strategy})
    until(lambda: not client.threads.search(ids=[deleted]))
    [latest] = until(lambda: client.threads.get_history(pruned), lambda history: len(history) == 1)
    assert latest["values"] == {"target": 3, "count": 3}
    assert client.threads.get(busy)["status"] == "busy"
    client.runs.cancel(busy, run["run_id"])


def test_a_ttl_counts_from_the_last_change(shared):
    client = shared.client()
    thread = new_thread(client, ttl=60)
    client.runs.wait(thread, "loop", input={"target": 1})
    shown = client.threads.get(thread, include=["ttl"])
    assert (shown["ttl"]["strategy"], shown["ttl"]["ttl_minutes"]) == ("delete", 60)
    assert (moment(shown["ttl"]["expires_at"]) - moment(shown["updated_at"])).total_seconds() == 3600


def test_paused_threads_go_on_after_a_prune(shared):
    client = shared.client()
    plain, nested, partly = threads = [new_thread(client) for _ in range(3)]
    asked = interrupt_ids(client.runs.wait(plain, "example", input=REFUND))
    client.runs.wait(nested, "parent", input={"topic": "cats"})
    both = interrupt_ids(client.runs.wait(partly, "committee", input={}))
    client.runs.wait(partly, "committee", command={"resume": {both["legal"]: True}})
    assert client.threads.prune(threads, strategy="keep_latest") == {"pruned_count": 3}
    assert [len(client.threads.get_history(thread)) for thread in threads] == [1, 1, 1]
    assert client.runs.wait(plain, "example", command={"resume": {asked["ask"]: True}})["answer"] == APPROVED
    assert client.runs.wait(nested, "parent", command={"resume": "yes"})["verdict"] == "published"
    assert client.runs.wait(partly, "committee", command={"resume": {both["finance"]: True}})["passed"] is True


def test_a_busy_thread_keeps_its_history(shared_sqlite):
    client = shared_sqlite.client()
    thread = new_thread(client)
    client.runs.create(thread, "slow", input={"label": "a", "seconds": 60})
    with refused(409, thread):
        client.threads.prune([thread], strategy="keep_latest")
    assert client.threads.prune([thread]) == {"pruned_count": 1}


def test_a_cron_fires_once_for_all_the_ticks_that_it_missed(superstep):
    client = superstep.load("loop").start().client()
    thread = new_thread(client)
    cron = client.crons.create_for_thread(thread, "loop", schedule="0 0 1 1 *", input={"target": 1})
    superstep.stop()
    five_years = 5 * 366 * 86_400 * 10**6
    superstep.sql(f"UPDATE crons SET next_at = next_at - {five_years}")
    client = superstep.start().client()
    until(lambda: moment(client.crons.search()[0]["next_run_date"]).timestamp() > time.time())
    [run] = client.runs.list(thread)
    assert run["metadata"]["cron_id"] == cron["cron_id"]
