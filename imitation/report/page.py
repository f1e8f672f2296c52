"""One HTML page, which needs no other file."""

import base64
import html
import struct
from collections.abc import Sequence

from imitation.errors import one_line

DPI = 250
STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; max-width: 72rem; margin: 2rem auto; padding: 0 1rem;
       color: #1b1b1b; background: #fff; overflow-wrap: break-word }
h2 { margin-top: 2.2rem; font-size: 1.2rem }
img { max-width: 100%; display: block; margin: 0.8rem 0 }
.table { overflow-x: auto }
table { border-collapse: collapse; font-size: 14px }
th, td { padding: 0.25rem 0.6rem; text-align: left; vertical-align: top;
         border-bottom: 1px solid #ddd }
.number { text-align: right; font-variant-numeric: tabular-nums; white-space: nowrap }
caption { caption-side: bottom; text-align: left; color: #555; padding: 0.3rem 0.6rem 1rem }
td:first-child { min-width: 6rem }
.warning { background: #fff4e0; border-left: 4px solid #e69f00;
           padding: 0.4rem 0.8rem; margin: 0.4rem 0 }
pre { background: #f4f4f4; padding: 0.5rem 0.8rem; margin: 0.2rem 0 0.8rem; white-space: pre-wrap }
"""


def page(title: str, sections: Sequence[tuple[str, Sequence[str]]]) -> str:
    """A section is a heading and its HTML. One with nothing in it is left out."""
    title = html.escape(one_line(title))
    body = [
        f"<h2>{html.escape(name)}</h2>\n" + "\n".join(parts) for name, parts in sections if parts
    ]
    return "\n".join(
        [
            '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            f"<title>{title}</title>\n<style>{STYLE}</style>\n<h1>{title}</h1>",
            *body,
            "</html>\n",
        ]
    )


def is_ours(content: str) -> bool:
    """By a rule of the style that the pages of every release have."""
    return ".number { text-align: right; font-variant-numeric: tabular-nums;" in content


def paragraph(text: str, kind: str = "") -> str:
    return f'<p class="{kind}">{html.escape(one_line(text, 2000))}</p>'


def scrolling(table: str) -> str:
    return f'<div class="table">{table}</div>'


def command(label: str, line: str) -> str:
    return f"<div>{html.escape(label)}</div><pre>{html.escape(line)}</pre>"


def image(png: bytes, description: str) -> str:
    (pixels,) = struct.unpack(">I", png[16:20])
    source = f"data:image/png;base64,{base64.b64encode(png).decode()}"
    return f'<img alt="{html.escape(description)}" width="{150 * pixels // DPI}" src="{source}">'
