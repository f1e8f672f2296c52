"""Text in figures: where its lines break, and which fonts have its letters."""

import re
import unicodedata
from contextlib import suppress
from functools import cache

from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text

OWN_FONT = "DejaVu Sans"  # It comes with matplotlib.
UNSPACED = "\u2e80-\u9fff\uff00-\uffef"  # Chinese and Japanese may break after any letter.
WORD = re.compile(rf" ?(?:[{UNSPACED}]|[^ {UNSPACED}]+)")
PIECE = re.compile(r".+?(?:[/\\,+:]|(?=\(U\+)|$)(?<!\(U\+)")


def wrapped(text: str, width: int, lines: int = 4, longest_word: int | None = None) -> str:
    """A word is never broken. A long path breaks after a slash, and else it loses its middle."""
    words = WORD.findall(drawable(text))
    pieces = (p for w in words for p in ([w] if length(w.strip()) <= width else PIECE.findall(w)))
    done = [""]
    for piece in (_elided(each, longest_word or width) for each in pieces):
        if done[-1] and length(done[-1] + piece) > width:
            done.append("")
        done[-1] = (done[-1] + piece).lstrip()
    return "\n".join(done[:lines]) + "..." * (len(done) > lines)


def length(line: str) -> int:
    """In Latin letters."""
    return sum(1 + (unicodedata.east_asian_width(letter) in "WF") for letter in line)


def _elided(word: str, width: int) -> str:
    half = (width - 1) // 2
    return word if len(word.strip()) <= width else f"{word[:half]}…{word[-half:]}"


def drawable(text: str) -> str:
    """A letter that no font of this machine has becomes its number, as it does in LaTeX."""
    return "".join(each if _font_with(each) else f"(U+{ord(each):04X})" for each in text)


def choose_fonts(figure: Figure) -> None:
    for text in figure.findobj(Text):
        if not (content := text.get_text()).isascii():
            text.set_text(drawable(content))
            others = {name for letter in content if (name := _font_with(letter))} - {OWN_FONT}
            text.set_fontfamily([OWN_FONT, *sorted(others)])


@cache
def _font_with(letter: str) -> str | None:
    if letter.isascii() or FT2Font(font_manager.findfont(OWN_FONT)).get_char_index(ord(letter)):
        return OWN_FONT
    # Sans-serif and regular ones first. matplotlib's own list is as old as its first run.
    paths = font_manager.findSystemFonts()
    for path in sorted(paths, key=lambda path: ("Sans" not in path, "Bold" in path, path)):
        with suppress(OSError, RuntimeError):  # It is damaged, or has only bitmaps.
            font = FT2Font(path)
            if font.get_char_index(ord(letter)) and not re.search("Last ?Resort", font.family_name):
                font_manager.fontManager.addfont(path)
                return font.family_name
    return None
