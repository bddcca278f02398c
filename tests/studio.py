"""People who use the studio's API as its pages do: with a session's cookie."""

import re

import httpx

PASSWORD = "correct horse"


def flow(id, answer="one", node=None):
    node = node or f"{{type: set, update: {{answer: {answer}}}}}"
    return f"""id: {id}
state: {{answer: {{type: string}}}}
nodes: {{only: {node}}}
edges: [{{from: __start__, to: only}}]
"""


def calling(id, called):
    return flow(id, node=f"{{type: workflow, workflow: {called}}}")


def setup_secret(superstep):
    return re.findall(r"/welcome#(\S+)", superstep.log)[-1]


class Browser(httpx.Client):
    """Its paths start at /api."""

    def __init__(self, superstep, headers=None):
        headers = {"origin": superstep.origin} if headers is None else headers
        # The server may close a connection on which it refused a request without reading its body.
        limits = httpx.Limits(max_keepalive_connections=0)
        # Loading certificates takes longer than most tests.
        super().__init__(
            base_url=f"{superstep.origin}/api",
            headers=headers,
            timeout=60,
            limits=limits,
            trust_env=False,
            verify=False,
        )
        self.superstep = superstep

    def ok(self, method, path, **body):
        response = self.request(method, path, json=body or None)
        assert response.is_success, response.text
        return response.json() if response.content else None

    def items(self, path, key=None):
        return [item[key] if key else item for item in self.ok("GET", path)["items"]]

    def accept(self, secret, **more):
        self.user = self.ok("POST", "/links/accept", secret=secret, password=PASSWORD, **more)["user"]
        return self

    def sign_in(self, email, password=PASSWORD, **options):
        return self.post("/session", json={"email": email, "password": password}, **options)

    @property
    def signed_in(self):
        return self.ok("GET", "/session")["user"] is not None

    def invite(self, name, role):
        link = self.ok("POST", "/users", email=f"{name}@example.com", role=role)
        return Browser(self.superstep).accept(link["secret"])

    def create(self, source):
        return self.ok("POST", "/workflows", source=source)

    def share(self, workflow, other, access):
        self.ok("PUT", f"/workflows/{workflow}/shares/{other.user['id']}", access=access)

    def run(self, assistant, thread=None, **options):
        path = f"/lg/threads/{thread}/runs/wait" if thread else "/lg/runs/wait"
        return self.ok("POST", path, assistant_id=assistant, **({"input": {}} | options))

    def holder(self, workflow=None):
        """A client with a new token: the workflow's, or a personal one."""
        token = self.ok("POST", f"/workflows/{workflow}/tokens" if workflow else "/tokens", name="backend")
        return self.with_key(token["secret"])

    def with_key(self, key):
        return Browser(self.superstep, {"x-api-key": key})


def first_admin(superstep):
    """Starts the server, and follows its set-up link."""
    return Browser(superstep).accept(setup_secret(superstep.start()), email="admin@example.com", name="Admin")
