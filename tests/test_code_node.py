import os
import signal
import textwrap
from pathlib import Path

from harness import until
from peers.workflows import outcome, single

FAULTS = [
    ("count = 0\nreturn 1 / count", "ZeroDivisionError", "line 3: return 1 / count"),
    ("return (", "SyntaxError", "line 2"),
    ("while True: pass", "TimeoutError", "timeout_seconds"),
    ("return 'a' * 10**10", "MemoryError", "line 2"),
    ("held = []\nwhile True: held.append('a' * 10**7 + str(len(held)))", "MemoryError", "512 MiB"),
    ("return run(state)", "RecursionError", "line 2"),
    ("return open('notes.txt').read()", "OSError", "line 2"),
    ("import os\nreturn os.getenv('HOME')", "OSError", "line 3"),
    ("import socket", "ModuleNotFoundError", "socket"),
    ("return {1, 2}", "TypeError", "set"),
    ("return 2**64", "TypeError", "64 bits"),
]

SUBSET = r"""
import base64, itertools, json, math, re
from collections import Counter
from dataclasses import dataclass
from datetime import date, timedelta

@dataclass
class Line:
    price: float

def run(state):
    given = state["given"]
    try:
        int("x")
    except ValueError as error:
        caught = str(error)
    return [
        given, caught, -7 // 2, round(2.675, 2), math.floor(Line(2.5).price), f"{1234.5:,.2f} {'é'.upper()!r}",
        json.dumps(given), re.sub(r"\d+", "#", "a12b3"), Counter("abca").most_common(1)[0][1],
        (date(2024, 2, 28) + timedelta(days=2)).isoformat(), base64.b64encode(b"hi").decode(),
        sorted(itertools.chain("b", "a"), key=lambda letter: letter), {key: len(key) for key in given},
    ]
"""


def code(body, id, **more):
    return single({"type": "code", "source": "def run(state):\n" + textwrap.indent(body, "  ")} | more, id=id)


def test_the_subset_agrees_with_cpython(embedded):
    given, module = {"text": "a\0b {{ 7*7 }} Ân", "large": 2**64 - 1, "list": [None, True, 0.1]}, {}
    exec(SUBSET, module)
    client = embedded.load(single({"type": "code", "source": SUBSET})).start().client()
    assert outcome(client, given) == module["run"]({"given": given})


def test_a_fault_fails_its_node_alone(embedded):
    limits = {"TimeoutError": {"timeout_seconds": 0.3}}
    faulty = [code(body, f"fault{n}", **limits.get(kind, {})) for n, (body, kind, _) in enumerate(FAULTS)]
    client = embedded.load(code("return 1", "one"), *faulty).start().client()
    for n, (body, kind, part) in enumerate(FAULTS):
        error = outcome(client, id=f"fault{n}")
        assert error["error"] == kind and part in error["message"], (body, error)
        assert outcome(client) == 1


def test_nothing_is_left_over_between_calls(embedded):
    source = "seen = []\ndef run(state):\n  seen.append(state['given'])\n  return seen"
    client = embedded.load(single({"type": "code", "source": source})).start().client()
    assert [outcome(client, n) for n in range(2)] == [[0], [1]]


def workers(superstep):
    lists = Path(f"/proc/{superstep.process.pid}/task").glob("*/children")
    return [int(child) for children in lists for child in children.read_text().split()]


def test_a_cancel_ends_the_worker_and_a_killed_worker_fails_its_node(embedded, model):
    client = model.connect(embedded).load(code("while True: pass", "one", timeout_seconds=100)).start().client()
    thread = client.threads.create()["thread_id"]
    run = client.runs.create(thread, "one", input={})["run_id"]
    until(lambda: workers(embedded))
    client.runs.cancel(thread, run, wait=True)
    until(lambda: workers(embedded) == [])

    run = client.runs.create(thread, "one", input={})["run_id"]
    [worker] = until(lambda: workers(embedded))
    until(lambda: b"code-worker" in Path(f"/proc/{worker}/cmdline").read_bytes())
    assert b"OPENAI" not in Path(f"/proc/{worker}/environ").read_bytes()
    os.kill(worker, signal.SIGKILL)
    assert client.runs.join(thread, run)["__error__"]["error"] == "CodeError"
