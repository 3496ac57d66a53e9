"""A stand-in for Telegram's Bot API on loopback, with its documented limits and errors."""

import itertools
import json
import re
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

TOKEN = "123456:SECRET-token_value"
OWNER = 4242
GROUP = -777
BOT = {"id": 123456, "is_bot": True, "username": "brain_bot"}


class Refusal(Exception):
    def __init__(self, code, description, **parameters):
        self.code = code
        self.body = {"ok": False, "error_code": code, "description": description}
        self.body |= {"parameters": parameters} if parameters else {}


class BotApi:
    def __init__(self):
        self.sent = []
        self.queue = []
        self.calls = []
        self.chats = {OWNER, GROUP}
        self.migrated = {}
        self.webhook = False
        self.seconds_between_messages = 0
        self.next_update_id = 500
        self.intercept = lambda method, arguments, served: None
        """Called before a call is served and after. It may raise a Refusal."""
        self._message_ids = itertools.count(1)
        self._last_sent = 0
        self._lock = threading.Lock()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _handler_for(self))
        self._server.handle_error = lambda *_: None  # tests kill clients in mid-call
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    @property
    def env(self):
        return {
            "BRAIN_TELEGRAM_API": f"http://127.0.0.1:{self._server.server_port}",
            "BRAIN_TELEGRAM_TOKEN": TOKEN,
            "BRAIN_TELEGRAM_CHAT_ID": str(OWNER),
            "no_proxy": "127.0.0.1",
        }

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def texts(self, start=""):
        return [message["text"] for message in self.sent if message["text"].startswith(start)]

    @property
    def rings(self):
        return [message for message in self.sent if not message.get("disable_notification")]

    def type(self, text, *, user=OWNER, chat=OWNER, reply_to=None, **more):
        message = {
            "message_id": next(self._message_ids),
            "date": int(time.time()),
            "from": {"id": user, "is_bot": False, "first_name": "Owner"},
            "chat": {"id": chat, "type": "private" if chat > 0 else "group"},
            "text": text,
        }
        if reply_to:
            replied = {"message_id": reply_to["message_id"], "text": reply_to["text"], "from": BOT}
            message["reply_to_message"] = replied
        self.queue.append({"update_id": self.next_update_id, "message": message | more})
        self.next_update_id += 1
        return message | more

    def edit(self, message, text):
        edited = message | {"text": text, "edit_date": int(time.time())}
        self.queue.append({"update_id": self.next_update_id, "edited_message": edited})
        self.next_update_id += 1

    def react(self, message):
        """A bot gets this as an edit that changes nothing."""
        self.edit(message, message["text"])

    def tap(self, question, start, **where):
        """Sends the highlighted command, and nothing after it."""
        self.type(re.search(rf"/{start}\w*(@\w+)?", question["text"])[0], **where)

    def fail(self, method, refusal, times=1000):
        left = iter(range(times))

        def intercept(called, arguments, served):
            if method in (called, "*") and not served and next(left, None) is not None:
                raise refusal

        self.intercept = intercept

    def serve(self, path, arguments):
        token, _, method = path.removeprefix("/bot").partition("/")
        if token != TOKEN:
            raise Refusal(401, "Unauthorized")
        self.calls.append(method)
        self.intercept(method, arguments, False)
        with self._lock:
            result = getattr(self, f"_{method}")(arguments)
        self.intercept(method, arguments, True)
        return result

    def _getMe(self, arguments):
        return BOT

    def _getChat(self, arguments):
        chat = int(arguments["chat_id"])
        if chat in self.migrated:
            raise Refusal(
                400, "Bad Request: group chat was upgraded", migrate_to_chat_id=self.migrated[chat]
            )
        if chat not in self.chats:
            raise Refusal(400, "Bad Request: chat not found")
        return {"id": chat}

    def _getUpdates(self, arguments):
        if self.webhook:
            raise Refusal(409, "Conflict: can't use getUpdates method while webhook is active")
        self.queue = [u for u in self.queue if u["update_id"] >= arguments.get("offset", 0)]
        kinds = set(arguments.get("allowed_updates") or ("message", "edited_message"))
        self.queue = [update for update in self.queue if kinds & update.keys()]
        return self.queue[: min(arguments.get("limit", 100), 100)]

    def _sendMessage(self, arguments):
        self._getChat(arguments)
        text = arguments["text"]
        if not text.strip():
            raise Refusal(400, "Bad Request: message text is empty")
        if len(text.encode("utf-16-le")) > 2 * 4096:
            raise Refusal(400, "Bad Request: message is too long")
        if len(json.dumps(arguments.get("reply_markup"), ensure_ascii=False).encode()) > 10_000:
            raise Refusal(400, "Bad Request: reply markup is too long")
        if "parse_mode" in arguments and "<" in text:
            raise Refusal(400, "Bad Request: can't parse entities")
        if time.monotonic() - self._last_sent < self.seconds_between_messages:
            raise Refusal(429, "Too Many Requests", retry_after=self.seconds_between_messages)
        self._last_sent = time.monotonic()
        self.sent.append(arguments | {"message_id": next(self._message_ids)})
        return self.sent[-1]


def _handler_for(api):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            arguments = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            try:
                code, body = 200, {"ok": True, "result": api.serve(self.path, arguments)}
            except Refusal as refusal:
                code, body = refusal.code, refusal.body
            self.send_response(code)
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

        def log_message(self, *arguments):
            pass

    return Handler
