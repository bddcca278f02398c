"""Setting up, signing in, and what ends a session."""

import unicodedata
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from harness import refusal, until
from studio import PASSWORD, Browser, first_admin, flow, setup_secret

ELSEWHERE = "https://elsewhere.example"


def test_the_setup_link_is_printed_until_it_has_made_one_admin(superstep):
    earlier = setup_secret(superstep.start())
    secret, page = setup_secret(superstep.crash_and_restart()), Browser(superstep)
    assert secret != earlier
    assert page.ok("GET", "/session")["needs_setup"]
    assert page.ok("POST", "/links/inspect", secret=secret) == {"kind": "setup", "email": None, "name": None}
    assert refusal(page.with_key(secret).get("/workflows")) == (401, "AUTH_TOKEN_INVALID")

    def accept(number, password=PASSWORD):
        body = {"secret": [secret, earlier][number % 2], "password": password, "email": f"Admin{number}@Example.com"}
        return page.post("/links/accept", json=body)

    assert refusal(accept(0, "short")) == (422, "VALIDATION_ERROR")
    with ThreadPoolExecutor() as pool:
        assert sorted(reply.status_code for reply in pool.map(accept, range(4))) == [200, 410, 410, 410]
    assert page.items("/users", "role") == ["admin"]
    printed = superstep.log
    assert "/welcome#" not in superstep.crash_and_restart().log.removeprefix(printed)
    assert page.signed_in


def test_a_session_is_an_unlisted_cookie_that_ends_with_signing_out(superstep):
    first_admin(superstep)
    page = Browser(superstep)
    assert refusal(page.get("/workflows")) == (401, "AUTH_REQUIRED")
    for email, password in [("admin@example.com", "wrong"), ("nobody@example.com", PASSWORD), ("a\0b", "")]:
        assert refusal(page.sign_in(email, password)) == (401, "AUTH_INVALID_CREDENTIALS")
    cookie, *attributes = page.sign_in(" Admin@example.com ").headers["set-cookie"].split("; ")
    assert set(attributes) == {"Max-Age=2592000", "Path=/", "HttpOnly", "SameSite=Lax"}
    assert page.ok("POST", "/lg/threads")["status"] == "idle"
    assert page.items("/tokens") == []
    assert "admin@" not in superstep.cli("token", "list").stdout
    copy = Browser(superstep, {"cookie": f"tên=khác; {cookie}".encode()})
    assert copy.signed_in
    page.ok("DELETE", "/session")
    assert not page.cookies
    assert refusal(copy.get("/workflows")) == (401, "AUTH_REQUIRED")


def test_a_cookie_works_only_from_the_studio(embedded):
    admin = first_admin(embedded)
    cookie = {"cookie": f"superstep_session={admin.cookies['superstep_session']}"}
    foreign = [{"origin": origin} for origin in (ELSEWHERE, "null", "http://127.0.0.1:1")]
    foreign += [{"sec-fetch-site": site, "origin": embedded.origin} for site in ("cross-site", "same-site")]
    for headers in [*foreign, {}]:
        page = Browser(embedded, cookie | headers)
        for reply in page.post("/lg/threads"), page.post("/workflows", json={"source": flow("a")}):
            assert refusal(reply) == (403, "CROSS_SITE_REQUEST")
        assert page.get("/workflows").status_code == (403 if headers else 200)
    for headers in foreign:
        assert refusal(Browser(embedded, headers).sign_in("admin@example.com")) == (403, "CROSS_SITE_REQUEST")
    assert Browser(embedded, cookie | {"sec-fetch-site": "same-origin"}).post("/lg/threads").is_success

    def reply_on_socket(origin):
        url = f"ws://127.0.0.1:{embedded.port}/api/lg/threads/{uuid.uuid4()}/stream/events"
        with connect(url, origin=origin, additional_headers=cookie, proxy=None) as socket:
            socket.send('{"id": 1, "method": "subscription.subscribe", "params": {"channels": ["values"]}}')
            return socket.recv(10)

    assert '"success"' in reply_on_socket(embedded.origin)
    for origin in ELSEWHERE, None:
        with pytest.raises(ConnectionClosed, match="4403"):
            reply_on_socket(origin)


def test_the_public_url_is_in_the_link_and_counts_as_the_studio(embedded):
    for wrong in "flows.example.com", "https://example.com/flows":
        assert "STUDIO_PUBLIC_URL" in embedded.cli("serve", "--port", "0", "--public-url", wrong, check=False).stderr
    assert "https://flows.example.com/welcome#" in embedded.start("--public-url", "https://Flows.example.com/").log
    body = {"secret": setup_secret(embedded), "password": PASSWORD, "email": "admin@example.com"}
    reply = Browser(embedded, {"origin": "https://flows.example.com"}).post("/links/accept", json=body)
    assert reply.headers["set-cookie"].endswith("; Secure")


def test_what_ends_sessions_and_links(superstep):
    admin = first_admin(superstep)
    lan, other = admin.invite("lan", "editor"), Browser(superstep)
    user, email, token = f"/users/{lan.user['id']}", lan.user["email"], lan.holder()
    assert other.sign_in(email).is_success

    new = "mật khẩu mới"
    assert refusal(lan.patch("/me", json={"current_password": "wrong", "new_password": new})) == (403, "WRONG_PASSWORD")
    assert lan.ok("PATCH", "/me", name="Lan\0", current_password=PASSWORD, new_password=new)["name"] == "Lan\0"
    assert (lan.signed_in, other.signed_in) == (True, False)
    assert other.sign_in(email, unicodedata.normalize("NFD", new)).is_success

    replaced = admin.ok("POST", f"{user}/reset")["secret"]
    assert other.ok("POST", "/links/inspect", secret=replaced) == {"kind": "reset", "email": email, "name": "Lan\0"}
    assert (lan.signed_in, other.signed_in, other.sign_in(email, new).status_code) == (False, False, 401)
    used = admin.ok("POST", f"{user}/reset")["secret"]
    assert lan.accept(used).signed_in
    for secret in replaced, used:
        assert refusal(other.post("/links/inspect", json={"secret": secret})) == (410, "LINK_INVALID")

    admin.ok("PATCH", user, disabled=True)
    assert (lan.signed_in, token.signed_in, other.sign_in(email).status_code) == (False, False, 401)
    assert admin.items("/people", "email") == ["admin@example.com"]
    admin.ok("PATCH", user, disabled=False)
    assert (lan.signed_in, token.signed_in, other.sign_in(email).status_code) == (False, True, 200)

    superstep.cli("user", "update", email, "--password-stdin", stdin="from the terminal\n")
    until(lambda: not other.signed_in)


def test_sessions_and_links_expire(superstep):
    admin = first_admin(superstep)
    link = admin.ok("POST", "/users", email="lan@example.com", role="viewer")
    for table in "links", "tokens":
        superstep.sql(f"UPDATE {table} SET expires_at = 1 WHERE expires_at IS NOT NULL")
    superstep.sql("UPDATE epoch SET number = number + 1")
    assert refusal(admin.post("/links/inspect", json={"secret": link["secret"]})) == (410, "LINK_INVALID")
    until(lambda: not admin.signed_in)


def test_an_admin_who_can_sign_in_always_remains(superstep):
    admin = first_admin(superstep)
    admin.ok("POST", "/users", email="invited@example.com", role="admin")
    assert refusal(admin.post("/users", json={"email": "Invited@example.com", "role": "viewer"})) == (
        409,
        "USER_EXISTS",
    )
    for change in {"role": "editor"}, {"disabled": True}:
        assert refusal(admin.patch(f"/users/{admin.user['id']}", json=change)) == (409, "LAST_ADMIN")
    admin.ok("POST", f"/users/{admin.user['id']}/reset")

    def step_down(page):
        return page.patch(f"/users/{page.user['id']}", json={"role": "viewer"}).status_code

    with ThreadPoolExecutor() as pool:
        assert sorted(pool.map(step_down, [admin, admin.invite("second", "admin")])) == [200, 409]


def test_wrong_guesses_are_limited_without_locking_others_out(embedded):
    first_admin(embedded)
    page, neighbour = Browser(embedded), Browser(embedded, {"x-forwarded-for": "192.0.2.7"})
    assert {page.sign_in("admin@example.com").status_code for _ in range(11)} == {200}
    with ThreadPoolExecutor(12) as pool:
        replies = pool.map(lambda case: page.sign_in(case("Admin@example.com"), "wrong"), [str.lower, str.upper] * 6)
        assert sorted(reply.status_code for reply in replies) == [401] * 10 + [429] * 2
    refused = page.sign_in("admin@example.com")
    assert refusal(refused) == (429, "RATE_LIMITED")
    assert int(refused.headers["retry-after"]) > 1
    assert neighbour.sign_in("admin@example.com").is_success
    statuses = [neighbour.post("/links/inspect", json={"secret": "guess"}).status_code for _ in range(60)]
    assert (set(statuses[:50]), statuses[-1]) == ({410}, 429)
