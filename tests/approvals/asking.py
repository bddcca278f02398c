"""Workflows that ask, and the people who answer."""

import json
import uuid
from concurrent.futures import ThreadPoolExecutor

from harness import until


def workflow(id, nodes, edges):
    """Each edge is `a>b`, or an object. Every node may write `log`."""
    state = {"given": {"type": "any"}, "result": {"type": "any"}, "log": {"type": "array", "reducer": "append"}}
    edges = [
        edge if isinstance(edge, dict) else dict(zip(["from", "to"], edge.split(">"), strict=True)) for edge in edges
    ]
    return json.dumps({"id": id, "state": state, "nodes": nodes, "edges": edges})


def human(**more):
    return {"type": "human", "question": "Pay {{ state.given }}?", "update": {"result": "{{ result }}"}} | more


def refund(id="refund", pay=None, **more):
    """Asks, and runs `pay` if the answer approves."""
    nodes = {"ask": human(**more), "pay": {"type": "set", "update": {"log": ["paid"]}} | (pay or {})}
    return workflow(id, nodes, ["__start__>ask", {"from": "ask", "to": "pay", "when": "state.result.approved"}])


def at_once(*calls):
    with ThreadPoolExecutor(len(calls)) as pool:
        return list(pool.map(lambda call: call(), calls))


class Person:
    """Someone with a token, using the inbox and the LangGraph API."""

    def __init__(self, superstep, key=None):
        self.http = superstep.http(key)

    def get(self, path, **params):
        return self.http.get(f"/api/{path}", params=params).raise_for_status().json()

    def inbox(self, **params):
        return self.get("approvals", **params)["items"]

    def question(self, id):
        return self.get(f"approvals/{id}")

    def answer(self, id, answer=True, **more):
        return self.http.post(f"/api/approvals/{id}/answer", json={"answer": answer} | more)

    def run(self, thread, workflow, path="runs/wait", **body):
        body = {"assistant_id": workflow, "if_not_exists": "create"} | body
        return self.http.post(f"/api/lg/threads/{thread}/{path}", json=body)

    def pause(self, workflow="refund", given="A1"):
        """Run a new thread up to its questions, and return its id and theirs."""
        thread = str(uuid.uuid4())
        output = self.run(thread, workflow, input={"given": given}).json()
        return thread, *(interrupt["id"] for interrupt in output["__interrupt__"])

    def settled(self, thread):
        """The thread, once it has no run under way."""
        return until(lambda: self.get(f"lg/threads/{thread}"), lambda found: found["status"] != "busy")

    def history(self, thread):
        return self.get(f"lg/threads/{thread}/history", limit=100)

    def values(self, thread):
        return self.settled(thread)["values"]

    def finished(self, thread):
        return until(lambda: self.get(f"lg/threads/{thread}"), lambda found: found["status"] == "idle")["values"]
