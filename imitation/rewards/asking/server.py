"""Serves a page to a person. Only this machine can reach it, and only by its address."""

import json
import secrets
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread
from typing import Any

from imitation.errors import ImitationError

PATIENCE = 0.2  # Seconds between two looks at whether to stop.


class LocalServer(ThreadingHTTPServer):
    def __init__(self, port: int, handler: type["LocalHandler"], port_key: str) -> None:
        """`port_key` is the config key that chose the port."""
        try:
            super().__init__(("127.0.0.1", port), handler)
        except OSError as error:
            raise ImitationError(
                f"Cannot serve the page on port {port}: {error.strerror}. "
                f"Free it, or use {port_key}=0 for any free one."
            ) from error
        self.token = secrets.token_urlsafe(12)  # Other users and other sites cannot guess it.
        self.address = f"http://127.0.0.1:{self.server_port}/{self.token}/"

    def start(self) -> None:
        Thread(target=partial(self.serve_forever, PATIENCE), daemon=True).start()

    def handle_error(self, request: Any, client_address: Any) -> None:
        """A tab that closes in the middle of a request is no news."""

    def stop(self) -> None:
        self.shutdown()
        self.server_close()


class LocalHandler(BaseHTTPRequestHandler):
    def log_message(self, format: str, *args: Any) -> None:
        """Requests stay out of the console."""

    def send_page(self, html: Path) -> None:
        self._send("text/html; charset=utf-8", html.read_bytes())

    def send_json(self, content: Any) -> None:
        self._send("application/json", json.dumps(content).encode())

    def _send(self, kind: str, body: bytes) -> None:
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Cache-Control", "no-store")
        self.end_headers()
        self.wfile.write(body)
