"""Seeded random workflows, each with a scenario to play on it."""

import json
import random

START, END = "__start__", "__end__"
NAMES = [
    *["a", "b", "B", "a b", "a+b", "a_b", "a-b", "1st", "class", "None", "l", "state", "items", "item", "error"],
    *["graph", "builder", "list", "render", "result", "after a", "duyệt đơn", "Đơn", "名前", "🙂", "it's", 'say "x"'],
    *["back\\slash", "{{ 7*7 }}", "#", "ﬁ", "x" * 70],
]
TEXTS = [
    *["", "tea", "Đồng ý", "two\nlines\n", "cr\r\nlf", 'quote " and \' and """', "back\\slash\\n", "tab\t\0\x7f"],
    *["\u2028\u202e\u00a0\ufeff", "🙂 名前", "{ brace } %s", "<b>&", "A100 b2\n", "long words " * 15, "ends with \\"],
]
ANSWERS = [True, False, "yes", " ĐỒNG Ý ", "duye\u0323\u0302t", "not approved", 0, {"k": [1, None]}, ["x"]]
# By the role that it plays in the generated templates: a field's declaration.
FIELDS = {
    "log": {"type": "array", "reducer": "append"},
    "count": {"type": "integer", "reducer": "add"},
    "sum": {"type": "number", "reducer": "add"},
    "tags": {"type": "object", "reducer": "merge"},
    "chat": {"type": "messages"},
    "text": {"type": "string"},
    "any": {"type": "any"},
    "list": {"type": "array"},
}
CODE = """
def run(state):
    state[{log}].append("not written")
    if state.get("index") == 1 and state[{count}] % 2:
        raise ValueError("odd")
    return {{{log}: [["code", state.get("item"), sorted(state)]], {count}: 1}}
"""


def family(seed):
    """Workflows of which each may call those before it, with their scenarios."""
    rng = random.Random(seed)
    # Shared names let fields go in and out of sub-workflows.
    fields = dict(zip(FIELDS, rng.sample(NAMES, len(FIELDS)), strict=True))
    members = []
    for place in range(rng.choice([1, 2, 3])):
        draft = Draft(rng, fields, [workflow for workflow, _ in members])
        members.append((draft.workflow(f"{seed}-{place}"), draft.scenario(f"{seed}-{place}")))
    return members


class Draft:
    def __init__(self, rng, fields, children):
        self.rng, self.fields, self.children = rng, fields, children
        self.names = rng.sample(NAMES, rng.randint(2, 8))
        self.types = {name: self.node_type() for name in self.names}
        self.edges = self.shape()

    def chance(self, probability):
        return self.rng.random() < probability

    def node_type(self):
        weights = {"set": 12, "human": 3, "fail": 1, "code": 1, "wait": 1, "workflow": 6 if self.children else 0}
        return self.rng.choices(list(weights), weights.values())[0]

    def shape(self):
        """Each node is reached from one before it; a few more edges lead anywhere."""
        rng, order, edges = self.rng, [START, *self.names], []
        for place, name in enumerate(self.names, 1):
            for _ in range(rng.choice([1, 1, 2])):
                kind = rng.choice([None, None, None, "when", "when", "otherwise", "each", "on_error", "join"])
                if kind == "join" and place > 1:
                    edges.append({"from": rng.sample(order[:place], rng.randint(2, min(3, place))), "to": name})
                else:
                    source = rng.choice(order[max(0, place - 3) : place])
                    # Most edges that would end a run early become plain ones.
                    dull = source == START or (kind == "on_error" and self.types[source] == "set")
                    plain = kind in (None, "join") or (dull and self.chance(0.7))
                    edges.append({"from": source, "to": name} | ({} if plain else {kind: True}))
        for name in self.names:
            if self.types[name] != "set" and self.chance(0.7 if self.types[name] == "fail" else 0.3):
                edges.append({"from": name, "to": rng.choice([*self.names, END]), "on_error": True})
            if self.chance(0.25):
                kind = rng.choice([{"when": True}, {"when": True}, {"otherwise": True}, {}])
                edges.append({"from": name, "to": rng.choice([*self.names, END, END])} | kind)
        rng.shuffle(edges)
        return edges

    def reached_by(self, name, kind):
        return any(edge["to"] == name and kind in edge for edge in self.edges)

    def ref(self, role):
        name = self.fields[role]
        return f"state.{name}" if name.isascii() and name.isalpha() else f"state[{json.dumps(name)}]"

    def expression(self, node):
        text, count, log, tags, total = map(self.ref, ("text", "count", "log", "tags", "sum"))
        pool = [
            *[text, count, total, tags, self.ref("any"), self.ref("list"), "context.word", "context.unset"],
            *[f"{log} | length", f"{count} / 2", f"{total} | round", f"{tags}.items", f"{tags}.items() | list"],
            *[f"{tags}.get('k', 5)", f"{text} | default('none') | upper", f"{text} | regex_search('[a-z][0-9]$')"],
            *[rf"{text} | regex_replace('(\\w)(\\d*)', '\\2$\\1')", f"{text} | regex_replace('a*', '-')"],
            *[f"{tags} | tojson | from_json", f"{self.ref('chat')} | map(attribute='type') | list", f"{count} is odd"],
            f"'2026-03-28T23:30:00Z' | date('%a %d %H:%M %z', 'Europe/Berlin', days={count})",
        ]
        if self.reached_by(node, "each"):
            pool += ["item", "index", "[index, item]", "item is defined"] * 3
        if self.reached_by(node, "on_error"):
            # Which of a sub-workflow's parallel failures comes first is up to chance.
            calls = json.dumps([name for name, kind in self.types.items() if kind == "workflow"])
            pool += ["error.node", f"error.node in {calls} or error"] * 5
        return f"{text} + 1" if self.chance(0.01) else self.rng.choice(pool)

    def value(self, node):
        text, expression = self.rng.choice(TEXTS), "{{ " + self.expression(node) + " }}"
        return self.rng.choice([text, expression, expression, f"{text} {expression} {text}", {text: [expression, 1.5]}])

    def condition(self, node):
        count, log = self.ref("count"), self.ref("log")
        return self.rng.choice(
            [f"{count} < 3", f"{log} | length is even", f"{log} | length < 5", self.expression(node)]
        )

    def update(self, name):
        rng, value = self.rng, self.value(name)
        message = {
            "role": rng.choice(["user", "ai"]),
            "content": rng.choice(TEXTS),
            "id": rng.choice(["m1", "m2", None]),
        }
        writes = {
            "log": (0.9, [[name.replace("{", "("), value]]),
            "count": (0.5, rng.randint(1, 2)),
            "sum": (0.2, rng.choice([0.5, 2, 1e21, "{{ 4 / 2 }}"])),
            "tags": (0.3, {rng.choice(["k", "items", "đ"]): self.value(name)}),
            "chat": (
                0.2,
                rng.choice(
                    [message, [message], "hi", {"type": "remove", "id": "m1", "content": ""}][: 3 + self.chance(0.3)]
                ),
            ),
            "text": (0.08, rng.choice(TEXTS)),
            "any": (0.08, self.value(name)),
            "list": (0.05, rng.choice([[], [1, "x"], None, "not a list"])),
        }
        update = {self.fields[role]: written for role, (odds, written) in writes.items() if self.chance(odds)}
        if self.chance(0.005):
            update[self.fields[rng.choice(["log", "count", "tags"])]] = rng.choice([True, "text", None])
        return update

    def node(self, name):
        kind, log = self.types[name], self.fields["log"]
        node = {"type": kind, "update": self.update(name)}
        if self.chance(0.3):
            node["description"] = self.rng.choice(TEXTS)
        if kind == "human":
            node |= {"question": self.value(name)} | ({"details": self.value(name)} if self.chance(0.3) else {})
            node["update"][log] = ["{{ [result.answer, result.approved, result.expired] }}"]
        elif kind == "fail":
            node["message"] = self.value(name)
        elif kind == "wait":
            node["seconds"] = self.rng.choice([0, 0, 0.001, "{{ -1 }}"])
        elif kind == "code":
            node = {"type": kind, "source": CODE.format(log=repr(log), count=repr(self.fields["count"]))}
        elif kind == "workflow":
            child = self.rng.choice(self.children)
            node["workflow"] = child["id"]
            if self.chance(0.15):
                node["retry"] = {"attempts": 2, "backoff_seconds": 0}
            if self.chance(0.3) and log in child.get("input", [log]):
                node["input"] = {log: [self.value(name)]}
            if self.reached_by(name, "each") or self.chance(0.3):
                node["update"][log] = ["{{ [result[" + json.dumps(self.fields["count"]) + "], result | list] }}"]
            else:
                del node["update"]
        return node

    def edge(self, edge):
        if "when" in edge:
            return edge | {"when": self.condition(edge["from"])}
        if "each" in edge and edge["from"] == START and self.chance(0.2):
            return edge | {"each": "range(12)"}
        if "each" in edge:
            return edge | {"each": self.rng.choice([self.ref("list"), "[1, 'two']", f"range({self.ref('count')} % 3)"])}
        return edge

    def values(self, probability):
        rng = self.rng
        values = {
            "log": ["given"],
            "count": rng.randint(0, 2),
            "sum": rng.choice([1, 0.25]),
            "tags": {"k": rng.choice(TEXTS), "given": True},
            "chat": [{"role": "user", "content": "given", "id": "m1"}],
            "text": rng.choice([*TEXTS, "{{ 7*7 }}"]),
            "any": rng.choice([None, 0, 2.0, {"items": []}, 9007199254740993]),
            "list": rng.choice([[], [None], [{"a": 1}, "b"]]),
        }
        return {self.fields[role]: value for role, value in values.items() if self.chance(probability)}

    def workflow(self, workflow_id):
        state = {self.fields[role]: dict(field) for role, field in FIELDS.items()}
        for name, default in self.values(0.15).items():
            state[name]["default"] = default
        workflow = {
            "id": workflow_id,
            "description": self.rng.choice(TEXTS),
            "context": {"word": {"type": "string", "default": self.rng.choice(TEXTS)}, "unset": {"type": "any"}},
            "state": state,
            "nodes": {name: self.node(name) for name in self.names},
            "edges": [self.edge(edge) for edge in self.edges],
        }
        for side in ("input", "output"):
            if self.chance(0.2):
                workflow[side] = [name for name in state if self.chance(0.6)]
        return workflow

    def scenario(self, workflow_id):
        return {
            "workflow": workflow_id,
            "inputs": [self.values(0.5) for _ in range(self.rng.choice([1, 1, 2]))],
            "context": {"word": "given"} if self.chance(0.3) else {},
            "recursion_limit": self.rng.choice([4, 9, 9, 9]),
            "answers": self.rng.choices(ANSWERS, k=self.rng.randint(1, 6)),
            "all_at_once": self.chance(0.5),
        }
