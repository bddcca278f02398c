"""Small workflows around the node under test."""

import json


def single(node, id="one", **more):
    """A workflow whose one node sees `state.given`, and writes its result to `state.result`."""
    state = {"given": {"type": "any"}, "result": {"type": "any"}}
    nodes = {"node": {"update": {"result": "{{ result }}"}} | node}
    return json.dumps({"id": id, "state": state, "nodes": nodes, "edges": [{"from": "__start__", "to": "node"}]} | more)


def outcome(client, given=None, id="one"):
    """The node's result, or the run's error."""
    output = client.runs.wait(None, id, input={"given": given}, raise_error=False)
    return output.get("__error__") or output["result"]
