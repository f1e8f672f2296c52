"""The page in which a person answers."""

import weakref
from base64 import b64encode
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any, get_args

from imitation.rewards.asking.answers import Choice
from imitation.rewards.asking.server import PATIENCE, LocalHandler, LocalServer

HTML = Path(__file__).with_name("page.html")
WORDS = (*get_args(Choice), "success", "failure")  # The last two are said of a single clip.


class Server(LocalServer):
    def __init__(self, port: int, key: str) -> None:
        super().__init__(port, Handler, key)
        self.question: dict[str, Any] = {}
        self.replies: SimpleQueue[tuple[str, Choice]] = SimpleQueue()


class Handler(LocalHandler):
    server: Server

    def do_GET(self) -> None:
        question = self.server.question
        match self.path.split("/")[1:]:
            case [self.server.token, ""]:
                self.send_page(HTML)
            case [self.server.token, "question", shown]:
                news = {"number": int(shown)} if shown == str(question.get("number")) else question
                self.send_json(news)
            case _:
                self.send_error(404, "Open the address that the run printed")

    def do_POST(self) -> None:
        match self.path.split("/")[1:]:
            case [self.server.token, "answer", number, word] if word in WORDS:
                self.server.replies.put((number, word))  # type: ignore[arg-type]
                self.send_json({})
            case _:
                self.send_error(404)


class Page:
    """It is served until it is closed, or nothing refers to it."""

    def __init__(self, port: int, heed_signals: Callable[[], None], key: str) -> None:
        """`key` is the one that chose the port."""
        self.server = server = Server(port, key)
        self.heed_signals, self.close = heed_signals, weakref.finalize(self, server.stop)
        self.address = server.address
        server.start()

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
