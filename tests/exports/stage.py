"""Local services that Superstep and an export both talk to, and all that they were sent."""

import json

from fake_model import embed
from peers.service import KEY, Answer, stream

COMPARED_HEADERS = ("authorization", "content-type", "x-note")


def says(text):
    return stream([{"role": "assistant", "content": text}], "stop")


def calls(*wanted):
    """Each wanted call is a tool's name and its arguments."""
    functions = [{"name": name, "arguments": json.dumps(args)} for name, args in wanted]
    deltas = [
        {"index": n, "id": f"{f['name']}-{n}", "type": "function", "function": f} for n, f in enumerate(functions)
    ]
    return stream([{"role": "assistant", "tool_calls": deltas}], "tool_calls")


class Stage:
    def __init__(self, superstep, model, service):
        self.superstep, self.model, self.service = superstep, model, service
        model.connect(superstep).env["STUDIO_EMBEDDING_MODEL"] = "openai:e"
        superstep.env["STUDIO_ALLOW_HOSTS"] = "127.0.0.1"
        self.env = superstep.env | {"EMBEDDING_MODEL": "openai:e"}
        self.connect("shop", "http", base_url=f"{service.url}/api", token=KEY)
        scripted = model.answer
        model.answer = lambda request: scripted(request) if "messages" in request.json else embeddings(request)

    def connect(self, name, kind, **fields):
        """Makes a connection, and the variables that stand for it in an export."""
        self.superstep.cli("connection", "set", name, "--kind", kind, *(f"{k}={v}" for k, v in fields.items()))
        self.env |= {f"{name}_{field}".upper(): str(value) for field, value in fields.items()}

    def observe(self, play, replies=(), answers=()):
        """What `play` gives while the model has these replies and the service these answers, and what they got."""
        self.model.script, self.service.script = list(replies), list(answers)
        self.model.requests, self.service.requests = [], []
        [trace] = play()
        assert (self.model.script, self.service.script) == ([], []), trace["runs"]
        prompts = [prompt(request.json) for request in self.model.requests if "messages" in request.json]
        return trace | {"prompts": prompts, "requests": list(map(sent, self.service.requests))}


def embeddings(request):
    return Answer({"data": [{"embedding": embed(text)} for text in request.json["input"]]})


def prompt(body):
    """A request to the model, without the differences in spelling."""

    def message(given):
        content = given["content"] or ""
        functions = [call["function"] for call in given.get("tool_calls", [])]
        asked = [(function["name"], json.loads(function["arguments"])) for function in functions]
        return given["role"], content if isinstance(content, str) else content[0]["text"], asked

    settings = {key: body.get(key) for key in ("model", "tools", "temperature", "max_tokens", "response_format")}
    return settings | {"messages": list(map(message, body["messages"]))}


def sent(request):
    headers = {name.lower(): value for name, value in request.headers.items()}
    return request.method, request.path, request.json, [headers.get(name) for name in COMPARED_HEADERS]
