"""`backup`, `restore` and `move`."""

import pytest

from harness import Superstep, until
from support import APPROVED, REFUND, column


def fill(server):
    """Give a running server a paused thread, a timer and an item; return a check that all of them go on."""
    key = server.token("example")
    client = server.client(key)
    thread = client.threads.create(metadata={"customer": "c\0-42"})["thread_id"]
    client.runs.wait(thread, "example", input=REFUND)
    client.store.put_item(["notes"], "a", {"text": "đã lưu"})
    timer = server.client().runs.create(None, "slow", input={"label": "a", "seconds": 2})

    def check(other):
        other._admin_key = server.admin_key
        client = other.client(key)
        assert column(client.threads.search(metadata={"customer": "c\0-42"}), "thread_id") == [thread]
        assert client.runs.wait(thread, "example", command={"resume": True})["answer"] == APPROVED
        assert client.store.get_item(["notes"], "a")["value"] == {"text": "đã lưu"}
        assert other.client().runs.join(timer["thread_id"], timer["run_id"])["log"] == ["begin:a", "finish:a"]

    return check


@pytest.fixture(params=["to-sqlite", "to-postgres"])
def elsewhere(request, tmp_path_factory, cluster):
    other = Superstep(tmp_path_factory.mktemp("other"), cluster.new_database() if "postgres" in request.param else None)
    yield other
    other.stop()


def test_a_backup_made_while_serving_is_restored_on_either_database(superstep, elsewhere):
    superstep.env["STUDIO_SECRET_KEY"] = "test" * 8
    check, file = fill(superstep.load("example", "slow").start()), superstep.folder / "backup.db"
    assert "found the same" in superstep.cli("backup", file).stdout
    assert "exists already" in superstep.cli("backup", file, check=False).stderr

    elsewhere.env["STUDIO_SECRET_KEY"] = "other" * 8
    assert "secret key" in elsewhere.cli("restore", file, check=False).stderr
    elsewhere.env["STUDIO_SECRET_KEY"] = "test" * 8
    elsewhere.cli("restore", file)
    check(elsewhere.start())


def test_restoring_over_data_needs_a_flag_and_works_while_serving(superstep):
    check, file = fill(superstep.load("example", "slow").start()), superstep.folder / "backup.db"
    superstep.cli("backup", file)
    client = superstep.load("loop").client()
    client.threads.prune(column(client.threads.search(), "thread_id"))

    assert "--replace" in superstep.cli("restore", file, check=False).stderr
    assert "cannot be restored" in superstep.cli("restore", superstep.file("loop"), "--replace", check=False).stderr
    superstep.cli("restore", file, "--replace")
    until(lambda: client.assistants.search(graph_id="loop") == [])
    check(superstep)


def test_move_takes_everything_to_postgres(embedded, cluster, tmp_path_factory):
    check, url = fill(embedded.load("example", "slow").start()), cluster.new_database()
    assert "stop the server first" in embedded.cli("move", "--to", url, check=False).stderr
    embedded.stop()
    embedded.cli("move", "--to", url)
    assert "holds data" in embedded.cli("move", "--to", url, check=False).stderr

    moved = Superstep(tmp_path_factory.mktemp("moved"), url)
    moved.env["STUDIO_SECRET_KEY"] = (embedded.folder / "data" / "secret.key").read_text().strip()
    try:
        check(moved.start())
    finally:
        moved.stop()
