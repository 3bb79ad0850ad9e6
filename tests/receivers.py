"""A mail server and a webhook on loopback, which keep what they are sent."""

import asyncio
import email
import email.policy
import json
import logging
import secrets
import socket
import threading
import warnings
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from time import monotonic
from urllib.parse import parse_qsl

from aiosmtpd.smtp import SMTP, AuthResult

# The server would log the password that it echoes, where tests look for our own leaks.
logging.getLogger("mail.log").disabled = True


@dataclass(frozen=True)
class Received:
    subject: str
    text: str
    html: str | None = None
    headers: dict = field(default_factory=dict)
    recipients: tuple = ()  # of a mail
    payload: dict = field(default_factory=dict)  # all that a webhook was posted
    time: float = field(default_factory=monotonic, compare=False)


class Mailbox:
    """An SMTP server that wants a password. While `is_failing`, it answers 451 and echoes it."""

    def __init__(self):
        self.secret = f"pw{secrets.token_hex(8)}"
        self.messages = []
        self.is_failing = False

    def __enter__(self):
        listener = socket.create_server(("127.0.0.1", 0))
        self.port = listener.getsockname()[1]
        self.address = (
            f"mailto://desk:{self.secret}@127.0.0.1:{self.port}"
            "?from=news@example.com&to=reader@example.com"
        )
        self._loop = asyncio.new_event_loop()
        serving = self._loop.create_server(self._session, sock=listener)
        self._server = self._loop.run_until_complete(serving)
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *_):
        asyncio.run_coroutine_threadsafe(self._close(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _close(self):
        self._server.close()
        sessions = asyncio.all_tasks() - {asyncio.current_task()}
        for session in sessions:
            session.cancel()
        await asyncio.gather(*sessions, return_exceptions=True)

    def _session(self):
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about a password without TLS
            return SMTP(
                self,
                hostname="mailbox.test",
                authenticator=self._sign_in,
                auth_required=True,
                auth_require_tls=False,
                loop=self._loop,
            )

    def _sign_in(self, server, session, envelope, mechanism, given):
        if given.password.decode() == self.secret:
            return AuthResult(success=True)
        return AuthResult(
            success=False, handled=False, message=f"535 {given.password.decode()} is wrong"
        )

    async def handle_DATA(self, server, session, envelope):
        if self.is_failing:
            return f"451 Not now, {self.secret}"
        mail = email.message_from_bytes(envelope.content, policy=email.policy.default)
        html = mail.get_body(["html"])
        self.messages.append(
            Received(
                subject=str(mail["Subject"]),
                text=mail.get_body(["plain"]).get_content(),
                html=html.get_content() if html else None,
                headers=dict(mail.items()),
                recipients=tuple(envelope.rcpt_tos),
            )
        )
        return "250 OK"


class Webhook:
    """Takes JSON or a form. While `is_failing`, it answers `failure_status` and echoes the path."""

    def __init__(self):
        self.secret = f"tk{secrets.token_hex(8)}"
        self.messages = []
        self.is_failing = False
        self.failure_status = 503

    def __enter__(self):
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _WebhookHandler)
        self._server.webhook = self
        self.port = self._server.server_port
        self.address = f"json://127.0.0.1:{self.port}/hooks/{self.secret}"
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()


class _WebhookHandler(BaseHTTPRequestHandler):
    def do_POST(self):
        webhook = self.server.webhook
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        if webhook.is_failing:
            self._answer(webhook.failure_status, f"No {self.path} here")
            return
        is_json = "json" in self.headers["Content-Type"]
        payload = json.loads(body) if is_json else dict(parse_qsl(body))
        webhook.messages.append(
            Received(
                subject=payload.get("title", ""),
                text=payload.get("message", ""),
                headers=dict(self.headers),
                payload=payload,
            )
        )
        self._answer(200, "ok")

    def do_GET(self):
        """Where a redirect leads."""
        self._answer(200, "ok")

    def _answer(self, status, text):
        self.send_response(status, text)
        self.send_header("Location", self.path)
        self.send_header("Content-Length", str(len(text)))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass
