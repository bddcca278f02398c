"""What the tests of the LangGraph API share."""

import json
import re
import signal
from contextlib import contextmanager

import httpx
import pytest

import fake_model
from harness import FIXTURES, Superstep


@contextmanager
def serving_fixtures(folder, database_url=None):
    """A server with every conformance workflow and a stand-in model. Webhooks may call 127.0.0.1."""
    installation = Superstep(folder, database_url)
    with fake_model.serve() as model:
        installation.env |= {"OPENAI_BASE_URL": model, "OPENAI_API_KEY": "fake-key", "STUDIO_ALLOW_HOSTS": "127.0.0.1"}
        try:
            yield installation.load(*(file.stem for file in FIXTURES.glob("*.yaml"))).start()
        finally:
            installation.stop(signal.SIGKILL)


@contextmanager
def refused(status, naming=""):
    """The SDK call in the block is refused with this status, and the message has this text."""
    with pytest.raises(httpx.HTTPStatusError) as caught:
        yield
    assert caught.value.response.status_code == status, caught.value
    assert naming in caught.value.response.json()["error"]["message"]


def events_in(text):
    """The `(id, name, data)` of each server-sent event."""
    found = re.findall(r"event: (.*)\r\ndata: (.*)\r\n(?:id: (.*)\r\n)?\r\n", text)
    return [(event_id, name, json.loads(data)) for name, data, event_id in found]


def new_thread(client, **options):
    return client.threads.create(**options)["thread_id"]


def end_user_token(installation, workflow_key, user, **options):
    made = installation.http(workflow_key).post("/api/end-user-tokens", json={"user": user, **options})
    return made.raise_for_status().json()["token"]
