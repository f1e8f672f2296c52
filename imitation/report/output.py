"""A folder for a page and its files, in which nothing of the user's is replaced."""

import io
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from imitation.data.files import replacing, write_text
from imitation.data.lettering import choose_fonts
from imitation.errors import ImitationError
from imitation.report import page
from imitation.report.style import STYLE

OF_RELEASE_1_0 = ("curves_steps", "curves_seconds", "scores", "profiles", "improvement")


class Output:
    def __init__(
        self, folder: Path, kind: str, figures: Sequence[str], files: Sequence[str]
    ) -> None:
        """Removes what an earlier page of this kind wrote, which that page lists."""
        self.folder, self.kind, self.index = folder, kind, folder / "index.html"
        self.names = [*(f"{name}.{end}" for name in figures for end in ("pdf", "png")), *files]
        try:
            folder.mkdir(parents=True, exist_ok=True)
            ours = self._claimed()
            for name in (self.index.name, *self.names):
                if (folder / name).exists() and name not in ours:
                    raise ImitationError(
                        f"The {kind} in {folder} would replace {name}, which no {kind} wrote. "
                        "Give another out=DIR."
                    )
            self.page(f"This {kind} is not finished", [])
            for name in self.names:
                (folder / name).unlink(missing_ok=True)
        except OSError as error:
            raise ImitationError(
                f"Cannot write in {folder}: {error.strerror}. Give out=DIR."
            ) from error

    @property
    def _mark(self) -> str:
        return f"<!-- imitate {self.kind}: "

    def _claimed(self) -> list[str]:
        text = self.index.read_text("utf-8", "replace") if self.index.exists() else ""
        if self._mark in text:
            return [self.index.name, *text.partition(self._mark)[2].partition("-->")[0].split()]
        if page.is_ours(text) and "<!-- imitate " not in text:
            return [self.index.name, *(n for n in self.names if n.split(".")[0] in OF_RELEASE_1_0)]
        return []

    def page(self, title: str, sections: Sequence[tuple[str, Sequence[str]]]) -> None:
        mark = f"{self._mark}{' '.join(self.names)} -->\n"
        write_text(self.index, page.page(title, sections) + mark)

    def text(self, name: str, text: str) -> None:
        write_text(self.folder / name, text)

    def figure(self, name: str, figure: Figure) -> str:
        """Returns its HTML."""
        choose_fonts(figure)
        figure.savefig(png := io.BytesIO(), format="png", dpi=page.DPI)
        figure.set_layout_engine("none")  # It is laid out, and doing that again would take as long.
        with replacing(self.folder / f"{name}.pdf") as temporary:
            figure.savefig(temporary, format="pdf", dpi=page.DPI, metadata={"CreationDate": None})
        with replacing(self.folder / f"{name}.png") as temporary:
            temporary.write_bytes(png.getvalue())
        return page.image(png.getvalue(), name.replace("_", " "))


@contextmanager
def styled() -> Iterator[None]:
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "constrained_layout")
        yield
