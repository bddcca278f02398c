"""Workloads beyond the comparison, on Superstep alone. Each figure is a median, and each answer is checked.

SUPERSTEP_BIN=path/to/release/superstep python wide.py [--postgres]
"""

import json
import uuid

from alone import HERE, arguments, installation, median_ms, report, timed_ms
from compare import words
from peers.service import Answer, Model, stream

MODES = ["values", "updates", "tasks", "checkpoints", "debug", "events"]


class Api:
    def __init__(self, server):
        self.server, self.http = server, server.http()

    def post(self, path, body):
        content = body if isinstance(body, bytes) else json.dumps(body)
        return self.http.post(f"/api/lg{path}", content=content).raise_for_status().content

    def get(self, path):
        return self.http.get(path).raise_for_status().content

    def run(self, workflow, given, expected, thread=None, route="wait", **options):
        """A function that makes this run."""
        body = json.dumps({"assistant_id": workflow, "input": given, "if_not_exists": "create", **options}).encode()

        def call():
            assert expected in self.post(f"/threads/{thread or uuid.uuid4()}/runs/{route}", body)

        return call


class ToolCaller(Model):
    """Asks for three tools in each of five turns."""

    def answer(self, request) -> Answer:
        if self.script:
            return super().answer(request)
        if len(request.json["messages"]) > 20:
            return stream([{"content": "done"}], "stop")
        function = {"name": "double", "arguments": '{"n": 2}'}
        calls = [{"index": index, "id": uuid.uuid4().hex, "function": function} for index in range(3)]
        return stream([{"tool_calls": calls}], "tool_calls")


def graphs(api):
    report("an agent: 6 model calls, 15 tool calls", median_ms(11, api.run("agent", {"messages": "go"}, b"done")))
    for count in (100, 1000):
        nested = api.run("nested", {"numbers": list(range(count))}, b'"M99:3"')
        report(f"{count:,} sub-workflows in parallel, each two levels deep", median_ms(5, nested))
    for count in (10_000, 100_000):
        fan = api.run("fan", {"numbers": list(range(count))}, b"%d]" % (count - 1) ** 2)
        report(f"{count:,} parallel tasks", median_ms(5, fan))
    rows = [{"id": number, "text": words(80)} for number in range(11_000)]
    for steps in (1, 1000, 10_000):
        heavy = api.run("heavy", {"rows": rows, "n": 0, "until": steps}, b'"n":%d' % steps)
        report(f"a 5 MB state sent, and {steps:,} supersteps that append and merge", median_ms(3, heavy))


def long_thread(api):
    thread = uuid.uuid4()

    def turn():
        api.run("echo", {"messages": words(180)}, b'"ai"', thread)()

    for _ in range(1990):
        api.run("echo", {"messages": words(180)}, b'"pending"', thread, route="../runs")()
    report("turn 2,000 of a thread, with its 5 MB reply", median_ms(11, turn))
    api.server.crash_and_restart().http().get("/api/lg/info")
    report("that thread read cold after a restart", timed_ms(lambda: api.get(f"/api/lg/threads/{thread}/state")))
    report("and read again", median_ms(5, lambda: api.get(f"/api/lg/threads/{thread}/state")))


def streams(api):
    given = {"n": 0, "until": 500}
    for mode in MODES:
        report(
            f"500 supersteps streamed as `{mode}`",
            median_ms(7, api.run("loop", given, b'"n":500', route="stream", stream_mode=mode)),
        )
    resumable = api.run("loop", given, b'"n":500', route="stream", stream_resumable=True)
    report("500 supersteps as a resumable stream", median_ms(7, resumable))
    for mode in ("messages-tuple", "messages"):
        api.model.script += [stream([{"content": "word "}] * 1000, "stop") for _ in range(7)]
        talk = api.run("talk", {"messages": "go"}, b"word", route="stream", stream_mode=mode)
        report(f"1,000 tokens streamed as `{mode}`", median_ms(7, talk))

    def over_protocol():
        path = f"/threads/{uuid.uuid4()}"
        api.post(
            f"{path}/commands", {"id": 1, "method": "run.start", "params": {"assistant_id": "loop", "input": given}}
        )
        with api.http.stream(
            "POST", f"/api/lg{path}/stream/events", json={"channels": ["values", "lifecycle"]}
        ) as events:
            assert any(b'"completed"' in chunk for chunk in events.iter_bytes())

    report("500 supersteps over the thread protocol", median_ms(7, over_protocol))


def store_and_inbox(api):
    keys = iter(range(10_000))

    def put():
        item = {"namespace": ["notes"], "key": str(key := next(keys)), "value": {"n": key, "text": words(40)}}
        api.http.put("/api/lg/store/items", json=item).raise_for_status()

    report("a store item put", median_ms(10_000, put))
    report("one of 10,000 got", median_ms(101, lambda: api.get("/api/lg/store/items?namespace=notes&key=77")))
    search = {"namespace_prefix": ["notes"], "filter": {"n": 77}}
    report("one of 10,000 found by a filter", median_ms(11, lambda: api.post("/store/items/search", search)))
    for _ in range(500):
        api.run("gate", {"order": "A100"}, b"__interrupt__")()
    report("the inbox's first page", median_ms(21, lambda: api.get("/api/approvals")))
    open_questions = iter(json.loads(api.get("/api/approvals"))["items"])

    def answer():
        api.http.post(f"/api/approvals/{next(open_questions)['id']}/answer", json={"answer": True}).raise_for_status()

    report("an answer from the inbox", median_ms(11, answer))


def commands(api):
    nodes = {f"n{n}": {"type": "set", "update": {"n": "{{ state.n + 1 }}"}} for n in range(3000)}
    edges = [{"from": source, "to": target} for source, target in zip(["__start__", *nodes], nodes, strict=False)]
    large = api.server.file(
        json.dumps({"id": "large", "state": {"n": {"type": "integer"}}, "nodes": nodes, "edges": edges})
    )
    for name, file in [("1 node", HERE / "workflows/loop.yaml"), ("3,000 nodes", large)]:
        for command, *options in [["check"], ["run", "--input", '{"n": 0, "until": 1}'], ["export", "--out"]]:
            out = (lambda: [str(uuid.uuid4())]) if command == "export" else list
            report(f"`{command}`, {name}", median_ms(5, lambda: api.server.cli(command, file, *options, *out())))  # noqa: B023


WORKLOADS = {work.__name__: work for work in (graphs, long_thread, streams, store_and_inbox, commands)}

if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--only", default=",".join(WORKLOADS))
    args = parser.parse_args()
    with ToolCaller() as model, installation(args.postgres, OPENAI_BASE_URL=model.url, OPENAI_API_KEY="fake") as server:
        api = Api(server)
        api.model = model
        for name in args.only.split(","):
            WORKLOADS[name](api)
