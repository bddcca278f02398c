"""Scripted HTTP services on loopback: a plain API, and an OpenAI-compatible model."""

import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from fake_model import embed

KEY = "sk-test-0123456789abcdef"


@dataclass
class Request:
    method: str
    path: str
    headers: dict
    json: object


@dataclass
class Answer:
    body: object = None
    status: int = 200
    headers: dict = field(default_factory=dict)
    hold: threading.Event | None = None


class Service(ThreadingHTTPServer):
    """Plays `script` in order, and then answers with the request's path and headers."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url, self.requests, self.script = f"http://127.0.0.1:{self.server_port}", [], []
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def answer(self, request):
        return self.script.pop(0) if self.script else Answer({"path": request.path, "headers": request.headers})

    def handle_error(self, *_):
        """A caller that was cancelled or killed has hung up."""


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        sent = json.loads(body) if "json" in self.headers.get("Content-Type", "") else body.decode() or None
        request = Request(self.command, self.path, dict(self.headers), sent)
        answer = self.server.answer(request)
        self.server.requests.append(request)
        if answer.hold:
            answer.hold.wait(60)
        self.send_response(answer.status)
        for name, value in ({"Content-Type": "application/json"} | answer.headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write((answer.body if isinstance(answer.body, str) else json.dumps(answer.body)).encode())

    do_POST = do_GET

    def log_message(self, *_):
        pass


class Model(Service):
    def answer(self, request):
        if request.path.endswith("/embeddings") and not self.script:
            return Answer({"data": [{"embedding": embed(text)} for text in request.json["input"]]})
        return super().answer(request)

    def connect(self, superstep):
        superstep.env |= {"OPENAI_BASE_URL": self.url, "OPENAI_API_KEY": KEY}
        return superstep

    @property
    def messages(self):
        """What the model was sent last."""
        return self.requests[-1].json["messages"]


def stream(deltas, reason):
    """Without a reason, the stream ends early."""
    chunks = [{"choices": [{"delta": delta}]} for delta in deltas]
    usage = {"prompt_tokens": 10, "completion_tokens": 3}
    chunks += [{"choices": [{"delta": {}, "finish_reason": reason}], "usage": usage}] if reason else []
    body = "".join(f"data: {json.dumps(chunk)}\n\n" for chunk in chunks)
    return Answer(body, headers={"Content-Type": "text/event-stream"})


def says(*words, reason="stop"):
    return stream([{"content": word} for word in words], reason)


def calls(*wanted, reason="tool_calls", **more):
    """Each wanted call is an id, a name, and the arguments as an object or as text."""
    functions = [
        {"id": id, "function": {"name": name, "arguments": args if isinstance(args, str) else json.dumps(args)}}
        for id, name, args in wanted
    ]
    return stream([more, *({"tool_calls": [function]} for function in functions)], reason)
