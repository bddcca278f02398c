"""Stand-ins for Slack's Web API and Telegram's Bot API, which refuse what their published limits do not allow."""

import itertools
import json
import threading
import time
from urllib.parse import urlencode

import httpx
from slack_sdk.models.blocks import Block
from slack_sdk.models.views import View
from slack_sdk.signature import SignatureVerifier

from harness import until
from peers.service import Answer, Service


class Chat(Service):
    """`messages` has each message as it looks now. The next posts are refused with what is in `refusals`."""

    def __init__(self):
        super().__init__()
        self.messages, self.told, self.refusals, self.posted_at = [], [], [], []

    def answer(self, request):
        method = request.path.rsplit("/", 1)[1]
        if method == self.POST:
            self.posted_at.append(time.monotonic())
            if self.refusals:
                return self.refusals.pop(0)
        return Answer(self.call(method, request))

    def connect(self, admin):
        settings = self.SETTINGS | {"base_url": self.url}
        admin.http.put(f"/api/connections/{settings['kind']}", json=settings).raise_for_status()
        self.origin = admin.http.base_url
        return self

    def code_of(self, person):
        return person.http.post(f"/api/chat-accounts/{self.SETTINGS['kind']}").json()["code"]

    def message(self, index=0):
        return until(lambda: self.messages[index:])[0]


class Slack(Chat):
    POST = "chat.postMessage"
    SETTINGS = {"kind": "slack", "bot_token": "xoxb-1-secret", "signing_secret": "8f742231b10e8888abcd99yyyzzz85a5"}
    TOO_FAST = Answer({"ok": False, "error": "ratelimited"}, 429, {"Retry-After": "2"})

    def call(self, method, request):
        given = request.json
        if request.headers["authorization"] != f"Bearer {self.SETTINGS['bot_token']}":
            return {"ok": False, "error": "invalid_auth"}
        # Slack's own library checks the lengths and the counts.
        for block in Block.parse_all(given.get("blocks")):
            block.to_dict()
        match method:
            case "auth.test":
                return {"ok": True, "user": "superstep", "team": "Shop"}
            case "chat.postMessage" if given["channel"] == "#missing":
                return {"ok": False, "error": "channel_not_found"}
            case "chat.postMessage":
                place = {"channel": f"C{given['channel'].strip('#').upper()}", "ts": f"{time.time():.6f}"}
                self.messages.append(given | place)
                return {"ok": True} | place
            case "chat.update":
                [message] = [m for m in self.messages if (m["channel"], m["ts"]) == (given["channel"], given["ts"])]
                message.update(given)
            case "chat.postEphemeral":
                self.told.append(given["text"])
            case "views.open":
                self.dialog = View(**given["view"]).to_dict()
        return {"ok": True}

    def send(self, form, secret=SETTINGS["signing_secret"], age=0):
        body, timestamp = urlencode(form), str(int(time.time() - age))
        signature = SignatureVerifier(secret).generate_signature(timestamp=timestamp, body=body)
        headers = {"X-Slack-Request-Timestamp": timestamp, "X-Slack-Signature": signature}
        url = self.origin.join("/api/channels/slack/slack")
        return httpx.post(url, content=body, headers=headers, trust_env=False, verify=False, timeout=60)

    def command(self, account, text):
        return self.send({"command": "/superstep", "text": text, "user_id": account, "user_name": account.lower()})

    def link(self, person, account):
        assert "now answers as" in self.command(account, f"link {self.code_of(person)}").json()["text"]

    @staticmethod
    def buttons(message):
        rows = [block["elements"] for block in message["blocks"] if block["type"] == "actions"]
        return {button["text"]["text"]: button for row in rows for button in row}

    def press(self, account, button, **signing):
        payload = {"type": "block_actions", "user": {"id": account}, "channel": {"id": "C1"}, "trigger_id": "1.2"}
        return self.send({"payload": json.dumps(payload | {"actions": [button]})}, **signing)

    def submit(self, account, *texts):
        inputs = [block for block in self.dialog["blocks"] if block["type"] == "input"]
        typed = zip(inputs, texts, strict=True)
        values = {block["block_id"]: {block["element"]["action_id"]: {"value": text}} for block, text in typed}
        view = self.dialog | {"state": {"values": values}}
        return self.send({"payload": json.dumps({"type": "view_submission", "user": {"id": account}, "view": view})})


class Telegram(Chat):
    POST = "sendMessage"
    SETTINGS = {"kind": "telegram", "bot_token": "123456:ABC-secret"}
    TOO_FAST = Answer(
        {"ok": False, "error_code": 429, "description": "Too Many Requests", "parameters": {"retry_after": 2}}, 429
    )

    def __init__(self):
        super().__init__()
        self.updates, self.ids, self.arrived = [], itertools.count(500), threading.Condition()
        self.polling, self.most_polling = 0, 0

    def call(self, method, request):
        given = request.json
        buttons = self.buttons(given).values()
        if request.path != f"/bot{self.SETTINGS['bot_token']}/{method}":
            return {"ok": False, "error_code": 401, "description": "Unauthorized"}
        if len(given.get("text", "").encode("utf-16-le")) > 2 * (200 if method == "answerCallbackQuery" else 4096):
            return {"ok": False, "error_code": 400, "description": "Bad Request: message is too long"}
        if any(len(button["callback_data"].encode()) > 64 for button in buttons):
            return {"ok": False, "error_code": 400, "description": "Bad Request: BUTTON_DATA_INVALID"}
        return {"ok": True, "result": getattr(self, method)(given)}

    def getMe(self, _):
        return {"username": "shop_bot"}

    def sendMessage(self, given):
        message = given | {
            "message_id": next(self.ids),
            "chat": {"id": int(given["chat_id"])},
            "from": {"is_bot": True},
        }
        if isinstance(given["chat_id"], int):
            self.told.append(given["text"])
        else:
            self.messages.append(message)
        return message

    def editMessageText(self, given):
        [message] = [
            m for m in self.messages if (m["chat_id"], m["message_id"]) == (given["chat_id"], given["message_id"])
        ]
        message.update({"reply_markup": {}} | given)

    def answerCallbackQuery(self, given):
        self.told.append(given["text"])

    def getUpdates(self, given):
        with self.arrived:
            self.polling += 1
            self.most_polling = max(self.most_polling, self.polling)
            self.updates = [update for update in self.updates if update["update_id"] >= given["offset"]]
            self.arrived.wait_for(lambda: self.updates, given["timeout"])
            self.polling -= 1
            return list(self.updates)

    def push(self, **update):
        with self.arrived:
            self.updates.append({"update_id": next(self.ids)} | update)
            self.arrived.notify_all()

    def told_after(self, **update):
        count = len(self.told)
        self.push(**update)
        return until(lambda: self.told[count:])[0]

    @staticmethod
    def written(account, text, **more):
        return {
            "from": {"id": account, "first_name": "An"},
            "chat": {"id": account, "type": "private"},
            "text": text,
        } | more

    def link(self, person, account):
        assert "now answers as" in self.told_after(message=self.written(account, f"/start {self.code_of(person)}"))

    @staticmethod
    def buttons(message):
        rows = message.get("reply_markup", {}).get("inline_keyboard", [])
        return {button["text"]: button for row in rows for button in row}

    def press(self, account, button):
        return self.told_after(callback_query={"id": "7", "from": {"id": account}, "data": button["callback_data"]})
