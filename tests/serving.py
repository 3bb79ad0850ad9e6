"""Storyfold's own server as a real process, a web site to subscribe to, and a proxy. All on loopback."""

import os
import re
import select
import socket
import subprocess
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx
from servers import eventually

TOKEN = "a-token-for-tests"


def post(client, path, page="/owner", **fields):
    """Send a form, with the key from a page that has it."""
    key = re.search('name="form_key" value="(.*?)"', client.get(page).text)[1]
    return client.post(path, data={"form_key": key, **fields})


class Served:
    launch = subprocess.Popen  # conftest.py puts a quicker way here, which benchmarks must not have

    def __init__(self, *flags, token=TOKEN):
        self._flags, self._token = [str(flag) for flag in flags], token
        self.start()

    def start(self):
        self._log = tempfile.NamedTemporaryFile()  # noqa: SIM115
        command = [sys.executable, "-m", "storyfold", "serve", "--port", "0", *self._flags]
        self.process = self.launch(
            command, stderr=self._log, env={**os.environ, "STORYFOLD_TOKEN": self._token}
        )
        eventually(lambda: "Serving" in self.log or self.process.poll() is not None, 120)
        assert "Serving" in self.log, self.log
        self.url = re.search(r"http://[\d.:]+", self.log)[0]
        self.owner = self.client(Authorization=f"Bearer {TOKEN}")

    def client(self, **headers):
        return httpx.Client(
            base_url=self.url, headers=headers, timeout=120, trust_env=False, verify=False
        )

    def api(self, method, path, body=None, **params):
        answer = self.owner.request(method, f"/api/v1/{path}", json=body, params=params)
        assert answer.is_success, answer.text
        return answer.json() if answer.content else None

    @property
    def log(self):
        return Path(self._log.name).read_text("utf-8")

    def kill(self):
        self.process.kill()
        self.process.wait()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.wait()
        assert "Traceback" not in self.log, self.log


class ServedAnew(Served):
    """With Storyfold imported anew, so that only the database can make it agree with another."""


class ServedAfresh(Served):
    """Always in a new interpreter, as after a real crash or on another machine."""

    launch = subprocess.Popen


class Website(ThreadingHTTPServer):
    """`pages` maps a path to a body, to (status, headers, body), or to a function of the request that gives one."""

    daemon_threads = True

    def __init__(self, tls=None, handler=None):
        super().__init__(("127.0.0.1", 0), handler or _Handler)
        self.pages, self.requests = {}, []
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """A fetcher that has had enough hangs up."""


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self)
        page = self.server.pages.get(self.path.partition("?")[0], (404, {}, ""))
        page = page(self) if callable(page) else page
        status, headers, body = page if isinstance(page, tuple) else (200, {}, page)
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        for part in [body] if isinstance(body, str | bytes) else body:
            self.wfile.write(part.encode() if isinstance(part, str) else part)

    def log_message(self, *_):
        pass


class Proxy(Website):
    """Answers plain requests itself, from `pages` by whole address, and leads every tunnel to `behind`."""

    def __init__(self, behind=None, tls=None):
        self.behind = behind
        super().__init__(tls, _ProxyHandler)


class _ProxyHandler(_Handler):
    def do_CONNECT(self):
        self.server.requests.append(self)
        self.send_response(200 if self.server.behind else 403)
        self.end_headers()
        if self.server.behind:
            with socket.create_connection(self.server.behind.server_address) as site:
                _relay(self.connection, site)


def _relay(one, other):
    while True:
        (ready, *_), _, _ = select.select([one, other], [], [])
        if not (received := ready.recv(1 << 16)):
            return
        (other if ready is one else one).sendall(received)
