"""The audit log."""

import csv
import io
import json

from harness import refusal
from studio import PASSWORD, first_admin, flow


def test_changes_are_recorded_searched_and_downloaded(superstep):
    admin = first_admin(superstep)
    editor = admin.invite("=cmd()", "editor")
    editor.create(flow("mine"))
    editor.ok("PUT", "/workflows/mine", source=flow("mine", "two"), base_version=1, note='100% "Đúng"\0')
    editor.share("mine", admin, "view")
    token = editor.ok("POST", "/workflows/mine/tokens", name="backend")
    editor.ok("DELETE", f"/tokens/{token['id']}")
    editor.ok("DELETE", "/workflows/mine")
    admin.ok("PUT", "/connections/shop", kind="http", base_url="https://example.com", token="very-secret")
    admin.ok("DELETE", "/connections/shop")
    assert refusal(editor.get("/audit")) == refusal(editor.get("/audit.csv")) == (403, "PERMISSION_DENIED")
    admin.ok("PATCH", f"/users/{editor.user['id']}", disabled=True)
    superstep.load(flow("imported"))

    entries = admin.items("/audit")[::-1]
    by_editor = [
        "user.link_used",
        "workflow.saved",
        "workflow.saved",
        "share.set",
        "token.created",
        "token.revoked",
        "workflow.deleted",
    ]
    by_admin = [
        "user.added",
        "user.added",
        "user.link_issued",
        "connection.saved",
        "connection.deleted",
        "user.changed",
    ]
    for actor, actions in [(editor, by_editor), (admin, by_admin)]:
        assert [entry["action"] for entry in entries if entry["actor"] == actor.user["email"]] == actions
    assert (entries[-1]["actor"], entries[-1]["target"]) == ("operator", "imported")
    assert not any(secret in json.dumps(entries) for secret in [token["secret"], "very-secret", PASSWORD])

    def found(**search):
        return [entry["action"] for entry in admin.get("/audit", params=search).json()["items"]]

    assert found(q='MINE % "Đúng"') == ["workflow.saved"]
    assert found(q="m_ne") == []
    assert found(action="connection") == ["connection.deleted", "connection.saved"]
    assert found(since=entries[-2]["at"], until=entries[-1]["at"]) == ["user.changed"]
    assert found(limit=1, cursor=admin.ok("GET", "/audit?limit=1")["next_cursor"]) == ["user.changed"]

    rows = list(csv.DictReader(io.StringIO(admin.get("/audit.csv").content.decode("utf-8-sig"))))[::-1]
    assert [json.loads(row["details"]) for row in rows] == [entry["details"] for entry in entries]
    assert {row["actor"] for row in rows} == {"operator", "admin@example.com", "'=cmd()@example.com"}
