"""What passes between the page and the env: views one way, and the person's events the other."""

import time
from base64 import b64encode
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Condition
from typing import Annotated, Any, Literal

from PIL import Image
from pydantic import BaseModel, Field, ValidationError

from imitation.rewards.asking.server import PATIENCE, LocalHandler, LocalServer

HTML = Path(__file__).with_name("page.html")
UNWATCHED = 0.5  # Seconds after the page last asked for a view.
LARGEST_SIDE, LONGEST_EVENT = 720, 4096  # Pixels, and bytes.
Amount = Annotated[float, Field(ge=0, le=1)]
Command = Literal[
    "open", "leave", "press", "move", "pause", "hold", "slower", "faster",
    "success", "failure", "end", "discard", "stop",
]  # fmt: skip


class Event(BaseModel):
    """Each also tells all that is held down, so a lost one leaves no key stuck."""

    tab: str
    command: Command
    held: dict[str, Amount] = {}
    pointer: tuple[Amount, Amount] | None = None


class Page(LocalServer):
    def __init__(self, port: int) -> None:
        super().__init__(port, Handler, "person.port")
        self.events: SimpleQueue[Event] = SimpleQueue()
        self.view: dict[str, Any] = {"number": 0}
        self.changed = Condition()
        self.tab: str | None = None
        """The one that was opened last. No other is heard."""
        self.asked_at, self.is_closed = -UNWATCHED, False
        self.start()

    @property
    def is_watched(self) -> bool:
        return time.monotonic() < self.asked_at + UNWATCHED

    def show(self, **news: Any) -> None:
        with self.changed:
            if any(self.view.get(name) != value for name, value in news.items()):
                self.view = self.view | news | {"number": self.view["number"] + 1}
                self.changed.notify_all()

    def next_event(self, seconds: float) -> Event | None:
        with suppress(Empty):
            return self.events.get(timeout=min(max(seconds, 0), PATIENCE))
        return None

    def stop(self) -> None:
        self.is_closed = True
        super().stop()


class Handler(LocalHandler):
    """The page asks for one view at a time, so a slow link drops pictures and never lags."""

    server: Page
    protocol_version = "HTTP/1.1"  # Over ssh, each new connection would cost a round trip.
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        page = self.server
        match self.path.split("/")[1:]:
            case [page.token, ""]:
                self.send_page(HTML)
            case [page.token, "view", tab, _] if tab != page.tab:
                self.send_json({"state": "replaced"})
            case [page.token, "view", _, shown]:
                page.asked_at = time.monotonic()
                with page.changed:
                    page.changed.wait_for(lambda: str(page.view["number"]) != shown, PATIENCE)
                view = page.view
                self.send_json({} if str(view["number"]) == shown else view)
            case _:
                self.send_error(404, "Open the address that the command printed")
        self.close_connection |= page.is_closed

    def do_POST(self) -> None:
        page = self.server
        if self.path != f"/{page.token}/event":
            return self.send_error(404)
        try:
            length = min(max(0, int(self.headers.get("Content-Length", 0))), LONGEST_EVENT)
            event = Event.model_validate_json(self.rfile.read(length))
        except (ValidationError, ValueError):
            return self.send_error(400)
        if event.command == "open":
            page.tab = event.tab
        if event.tab == page.tab:
            page.events.put(event)
        return self.send_json({})


def as_address(picture: Image.Image) -> str:
    """A JPEG, which is the quickest to encode."""
    picture.thumbnail((LARGEST_SIDE, LARGEST_SIDE), Image.Resampling.BOX)
    picture.save(file := BytesIO(), "JPEG", quality=85)
    return f"data:image/jpeg;base64,{b64encode(file.getvalue()).decode()}"
