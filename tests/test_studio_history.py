"""A workflow's runs, and their chart."""

from datetime import UTC, datetime, timedelta
from urllib.parse import urlencode

from harness import refusal, until
from studio import first_admin, flow

BRANCHING = """id: mine
state: {how: {type: string}}
nodes:
  ask: {type: human, question: Well}
  fail: {type: fail, message: Out of stock}
  sleep: {type: wait, seconds: 600}
edges:
  - {from: __start__, to: ask, when: state.how == 'waiting'}
  - {from: __start__, to: fail, when: state.how == 'error'}
  - {from: __start__, to: sleep, when: state.how == 'running'}
"""


def runs(page, **query):
    return page.ok("GET", f"/workflows/mine/runs?{urlencode(query)}")


def test_every_run_is_listed_with_its_status_and_caller(superstep):
    admin = first_admin(superstep)
    admin.create(BRANCHING)
    viewer, token = admin.invite("viewer", "viewer"), admin.holder("mine")
    admin.share("mine", viewer, "view")
    viewer.run("mine", viewer.ok("POST", "/lg/threads")["thread_id"], input={"how": "success"})
    token.run("mine", input={"how": "error"})
    token.with_key(token.ok("POST", "/end-user-tokens", user="u1")["token"]).run("mine", input={"how": "waiting"})
    cancelled, _, _ = (
        admin.ok("POST", "/lg/runs", assistant_id="mine", input={"how": "running"}, after_seconds=delay)
        for delay in (0, 0, 600)
    )
    admin.ok("POST", f"/lg/threads/{cancelled['thread_id']}/runs/{cancelled['run_id']}/cancel?wait=1")

    listed = runs(admin)["items"]
    assert [(run["status"], *run["caller"].values(), run["threadless"], run["error"]) for run in listed] == [
        ("pending", "user", "admin@example.com", True, None),
        ("running", "user", "admin@example.com", True, None),
        ("cancelled", "user", "admin@example.com", True, None),
        ("waiting", "end_user", "u1", True, None),
        ("error", "token", "backend", True, "WorkflowError: Out of stock"),
        ("success", "user", "viewer@example.com", False, None),
    ]
    assert [(run["version"], run["duration_ms"] is None) for run in listed] == [(1, True)] * 2 + [(1, False)] * 4
    for run in listed:
        assert runs(admin, status=run["status"])["items"] == [run]
        assert admin.ok("GET", f"/workflows/mine/runs/{run['run_id']}") == run
    assert runs(admin, caller="token")["items"] == listed[4:5]
    assert runs(admin, since=listed[3]["created_at"], until=listed[1]["created_at"])["items"] == listed[2:4]
    assert runs(viewer)["items"] == listed[5:]
    assert refusal(admin.get(f"/workflows/example/runs/{listed[0]['run_id']}")) == (404, "RUN_NOT_FOUND")

    since = datetime.now(UTC) - timedelta(minutes=150)
    activity = f"/workflows/mine/activity?{urlencode({'since': since.isoformat(), 'bucket_seconds': 3600})}"
    [bucket] = admin.items(activity)
    assert datetime.fromisoformat(bucket["start"]) == since + timedelta(hours=2)
    assert (bucket["runs"], bucket["failures"], viewer.items(activity, "runs")) == (6, 1, [1])
    assert abs(bucket["mean_duration_ms"] - sum(run["duration_ms"] for run in listed[2:]) / 4) < 0.002

    admin.ok("POST", "/lg/runs/crons", assistant_id="mine", schedule="* * * * * *", input={})
    until(lambda: runs(admin, caller="cron")["items"])


def test_pages_miss_and_repeat_no_run_even_of_one_instant(superstep):
    admin = first_admin(superstep)
    admin.create(flow("mine"))
    for _ in range(9):
        admin.run("mine")
    superstep.sql("UPDATE runs SET created_at = 1000 + created_at % 2")
    expected, pages = runs(admin)["items"], [runs(admin, limit=3)]
    while cursor := pages[-1]["next_cursor"]:
        admin.run("mine")
        pages.append(runs(admin, limit=3, cursor=cursor))
    assert [page["items"] for page in pages] == [expected[:3], expected[3:6], expected[6:]]


def test_a_bad_query_is_refused_by_name(embedded):
    admin = first_admin(embedded)
    for query, named in {
        "runs?status=done": "status",
        "runs?limit=0": "limit",
        "runs?cursor=1": "cursor",
        "runs?since=yesterday": "since",
        "runs?colour=red": "colour",
        "activity?since=2020-01-01T00:00:00Z&bucket_seconds=60": "200 buckets",
        "activity?since=2020-01-01T00:00:00Z&bucket_seconds=0": "bucket_seconds",
    }.items():
        reply = admin.get(f"/workflows/example/{query}")
        assert (reply.status_code, named in reply.text) == (422, True), query
