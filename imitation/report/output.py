"""A folder for a page and its files, in which nothing of the user's is replaced."""

import io
import warnings
from base64 import b64encode
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import matplotlib
from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib.figure import Figure

from imitation.data.files import replacing, write_text
from imitation.data.lettering import choose_fonts
from imitation.errors import ImitationError, one_line
from imitation.report.style import STYLE

TEMPLATES = Environment(
    loader=PackageLoader("imitation", "."),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
)
TEMPLATES.filters["one_line"] = one_line
DPI, SCREEN_DPI = 250, 150
# Its page lists no files, and is known by a rule of its style.
STYLE_OF_1_0 = ".number { text-align: right; font-variant-numeric: tabular-nums;"
OF_RELEASE_1_0 = ("curves_steps", "curves_seconds", "scores", "profiles", "improvement")


class Output:
    def __init__(
        self, folder: Path, kind: str, figures: Sequence[str], files: Sequence[str]
    ) -> None:
        """Removes what an earlier page of this kind wrote, which that page lists."""
        self.folder, self.index = folder, folder / "index.html"
        self.names = [*(f"{name}.{end}" for name in figures for end in ("pdf", "png")), *files]
        self.mark = f"<!-- imitate {kind}: "
        self.images: dict[str, dict[str, object]] = {}
        try:
            folder.mkdir(parents=True, exist_ok=True)
            ours = self._claimed()
            for name in (self.index.name, *self.names):
                if (folder / name).exists() and name not in ours:
                    raise ImitationError(
                        f"The {kind} in {folder} would replace {name}, which no {kind} wrote. "
                        "Give another out=DIR."
                    )
            self.page("report/page.html", f"This {kind} is not finished", [])
            for name in self.names:
                (folder / name).unlink(missing_ok=True)
        except OSError as error:
            raise ImitationError(
                f"Cannot write in {folder}: {error.strerror}. Give out=DIR."
            ) from error

    def _claimed(self) -> list[str]:
        text = self.index.read_text("utf-8", "replace") if self.index.exists() else ""
        if self.mark in text:
            return [self.index.name, *text.partition(self.mark)[2].partition("-->")[0].split()]
        if STYLE_OF_1_0 in text and "<!-- imitate " not in text:
            return [self.index.name, *(n for n in self.names if n.split(".")[0] in OF_RELEASE_1_0)]
        return []

    def page(self, template: str, title: str, cautions: Sequence[str], **facts: Any) -> None:
        facts |= {"title": one_line(title), "warnings": cautions, "images": self.images}
        page = TEMPLATES.get_template(template).render(facts)
        write_text(self.index, f"{page}\n{self.mark}{' '.join(self.names)} -->\n")

    def text(self, name: str, text: str) -> None:
        write_text(self.folder / name, text)

    def draw(self, figures: Iterable[tuple[str, Figure]]) -> None:
        """A generator, so that each is made in our style."""
        with matplotlib.rc_context(STYLE), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "constrained_layout")
            for name, figure in figures:
                self.figure(name, figure)

    def figure(self, name: str, figure: Figure) -> None:
        choose_fonts(figure)
        figure.savefig(png := io.BytesIO(), format="png", dpi=DPI)
        figure.set_layout_engine("none")  # It is laid out, and doing that again would take as long.
        with replacing(self.folder / f"{name}.pdf") as temporary:
            figure.savefig(temporary, format="pdf", dpi=DPI, metadata={"CreationDate": None})
        with replacing(self.folder / f"{name}.png") as temporary:
            temporary.write_bytes(png.getvalue())
        width = int(SCREEN_DPI * figure.get_figwidth())
        self.images[name] = {"png": b64encode(png.getvalue()).decode(), "width": width}
