"""Runs' webhooks: signed, repeated until they are taken, and guarded."""

import queue
import signal
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from standardwebhooks import Webhook, WebhookVerificationError

from harness import until
from lg_support import new_thread, refused
from support import REFUND, REFUND_WAITING


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["content-length"]))
        self.send_response(self.server.statuses.pop(0) if self.server.statuses else self.server.usual)
        self.send_header("location", "/elsewhere")
        self.end_headers()
        self.server.calls.put((self.path, body, dict(self.headers)))

    def log_message(self, *args):
        pass


@pytest.fixture
def receiver():
    with HTTPServer(("127.0.0.1", 0), Receiver) as server:
        server.calls, server.statuses, server.usual = queue.Queue(), [], 204
        server.url = f"http://127.0.0.1:{server.server_port}/done"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def verifier(installation, key=None):
    return Webhook(installation.http(key).get("/api/webhook-secret").json()["secret"])


def test_a_webhook_is_signed_with_its_owners_secret(shared, receiver):
    key = shared.token("example")
    run = shared.client(key).runs.create(None, "example", input=REFUND, webhook=receiver.url)
    _, body, headers = receiver.calls.get(timeout=20)
    told = verifier(shared, key).verify(body, headers)
    assert (told["run_id"], told["status"], told["values"]) == (run["run_id"], "success", REFUND_WAITING)
    with pytest.raises(WebhookVerificationError):
        verifier(shared).verify(body, headers)


def test_a_webhook_that_is_redirected_is_sent_again_to_its_own_address(shared_sqlite, receiver):
    receiver.statuses = [307]
    shared_sqlite.client().runs.create(None, "loop", input={"target": 1}, webhook=receiver.url)
    paths, bodies, headers = zip(*(receiver.calls.get(timeout=20) for _ in range(2)), strict=True)
    assert paths == ("/done", "/done")
    assert headers[0]["webhook-id"] == headers[1]["webhook-id"]
    assert verifier(shared_sqlite).verify(bodies[1], headers[1])["values"]["count"] == 1


def test_a_failed_webhook_outlives_a_crash(superstep, receiver):
    superstep.load("loop").env["STUDIO_ALLOW_HOSTS"] = "127.0.0.1"
    receiver.usual = 503
    superstep.start().client().runs.create(None, "loop", input={"target": 1}, webhook=receiver.url)
    until(lambda: superstep.sql("SELECT count(*) FROM outbox WHERE error IS NOT NULL") == "1")
    superstep.stop(signal.SIGKILL)
    receiver.usual = 204
    superstep.start()
    until(lambda: superstep.sql("SELECT count(*) FROM outbox") == "0")
    assert receiver.calls.qsize() >= 2


def test_a_cancelled_run_calls_its_webhook(shared_sqlite, receiver):
    client = shared_sqlite.client()
    thread = new_thread(client)
    run = client.runs.create(thread, "slow", input={"label": "a", "seconds": 60}, webhook=receiver.url)
    client.runs.cancel(thread, run["run_id"])
    assert verifier(shared_sqlite).verify(*receiver.calls.get(timeout=20)[1:])["status"] == "interrupted"


def test_a_private_address_is_refused_by_default(embedded, receiver):
    client = embedded.load("loop").start().client()
    for url in (receiver.url, receiver.url.replace("127.0.0.1", "localhost")):
        with refused(422, "STUDIO_ALLOW_HOSTS"):
            client.runs.create(None, "loop", input={"target": 1}, webhook=url)
        with refused(422, "STUDIO_ALLOW_HOSTS"):
            client.crons.create("loop", schedule="* * * * *", webhook=url)
    with refused(422, "`webhook`"):
        client.runs.create(None, "loop", input={"target": 1}, webhook="/done")
    assert receiver.calls.empty()
