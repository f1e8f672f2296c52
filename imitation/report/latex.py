"""Text and tables that compile under any LaTeX engine, with booktabs as the only package."""

import re
import unicodedata
from collections.abc import Sequence

SPECIAL = {character: f"\\{character}" for character in "#$%&_{}"}
SPECIAL |= {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
SPECIAL |= {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", '"': r'\texttt{"}'}
SPECIAL |= {"[": "{[}", "]": "{]}", "*": "{*}"}  # After a line break they would be its options.
GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
    "upsilon phi chi psi omega Gamma Delta Theta Lambda Pi Sigma Phi Psi Omega"
)
SYMBOLS = "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΠΣΦΨΩ±\N{MULTIPLICATION SIGN}≤≥→∞"
MATH = dict(zip(SYMBOLS, f"{GREEK} pm times leq geq to infty".split(), strict=True))
ACCENTED = re.compile(r"[A-Za-z][\u0300-\u0303\u0308\u030a\u030c\u0327]|[ßøØæÆœŒ]")


def escaped(text: str) -> str:
    return "".join(map(_character, text)).replace("--", "-{}-")


def _character(character: str) -> str:
    if character in MATH:
        return f"$\\{MATH[character]}$"
    if character.isascii() or ACCENTED.fullmatch(unicodedata.normalize("NFD", character)):
        return SPECIAL.get(character, character)
    # pdfLaTeX would stop at it, so there its number stands for it.
    return rf"\ifdefined\Umathcode {character}\else(U+{ord(character):04X})\fi{{}}"


def tabular(
    columns: Sequence[str], *blocks: Sequence[Sequence[str]], notes: Sequence[str] = ()
) -> str:
    """Each block of rows is set off by a rule, the first being the header. Cells are LaTeX."""
    texts = ("".join(" & ".join(row) + " \\\\\n" for row in rows) for rows in blocks if rows)
    across = rf"\multicolumn{{{len(columns)}}}{{@{{}}l@{{}}}}"
    return "".join(
        [
            f"\\begin{{tabular}}{{@{{}}{''.join(columns)}@{{}}}}\n\\toprule\n",
            "\\midrule\n".join(texts),
            "\\bottomrule\n",
            *(f"{across}{{\\scriptsize {note}}} \\\\[-0.5ex]\n" for note in notes),
            "\\end{tabular}\n",
        ]
    )
