"""The page in which a person answers. Only this machine can reach it, and only by its address."""

import json
import secrets
import weakref
from base64 import b64encode
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Thread
from typing import Any, get_args

from imitation.errors import ImitationError
from imitation.rewards.asking.answers import Choice

HTML = Path(__file__).with_name("page.html")
PATIENCE = 0.2  # Seconds between two looks at whether the run should stop.


class Server(ThreadingHTTPServer):
    def __init__(self, port: int) -> None:
        super().__init__(("127.0.0.1", port), Handler)
        self.token = secrets.token_urlsafe(12)  # Other users and other sites cannot guess it.
        self.question: dict[str, Any] = {}
        self.replies: SimpleQueue[tuple[str, Choice]] = SimpleQueue()

    def handle_error(self, request: Any, client_address: Any) -> None:
        """A tab that closes in the middle of a request is no news."""

    def stop(self) -> None:
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    server: Server

    def do_GET(self) -> None:
        question = self.server.question
        match self.path.split("/")[1:]:
            case [self.server.token, ""]:
                self._send("text/html; charset=utf-8", HTML.read_bytes())
            case [self.server.token, "question", shown]:
                news = {"number": int(shown)} if shown == str(question.get("number")) else question
                self._send("application/json", json.dumps(news).encode())
            case _:
                self.send_error(404, "Open the address that the run printed")

    def do_POST(self) -> None:
        match self.path.split("/")[1:]:
            case [self.server.token, "answer", number, word] if word in get_args(Choice):
                self.server.replies.put((number, word))  # type: ignore[arg-type]
                self._send("application/json", b"{}")
            case _:
                self.send_error(404)

    def log_message(self, format: str, *args: Any) -> None:
        """Requests stay out of the run's console."""

    def _send(self, kind: str, body: bytes) -> None:
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Cache-Control", "no-store")
        self.end_headers()
        self.wfile.write(body)


class Page:
    """It is served until it is closed, or nothing refers to it."""

    def __init__(self, port: int, heed_signals: Callable[[], None]) -> None:
        try:
            self.server = server = Server(port)
        except OSError as error:
            raise ImitationError(
                f"Cannot serve the page on port {port}: {error.strerror}. "
                "Free it, or use reward_model.port=0 for any free one."
            ) from error
        self.heed_signals, self.close = heed_signals, weakref.finalize(self, server.stop)
        self.address = f"http://127.0.0.1:{server.server_port}/{server.token}/"
        Thread(target=partial(server.serve_forever, PATIENCE), daemon=True).start()

    def ask(self, number: int, total: int, clips: Sequence[bytes]) -> Choice:
        """The question stays up until the next, so the page moves on only after it is saved."""
        pictures = [f"data:image/webp;base64,{b64encode(clip).decode()}" for clip in clips]
        self.server.question = {"number": number, "total": total, "clips": pictures}
        while True:
            self.heed_signals()
            with suppress(Empty):
                answered, choice = self.server.replies.get(timeout=PATIENCE)
                if answered == str(number):  # Not a second tab's answer to an earlier question.
                    return choice

    def rest(self) -> None:
        self.server.question = {}
