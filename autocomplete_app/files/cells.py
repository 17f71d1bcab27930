"""Keep a spreadsheet from running a CSV cell as a formula, and undo that on the way back."""

import re

# Apostrophes are part of the pattern, so that a text which only looks escaped comes back too.
_FORMULA = re.compile(r"'*(?:[\t\r\n]|\s*[=+\-@＝＋－＠])")


def escape(text: str) -> str:
    """The cell to write for this text."""
    return f"'{text}" if _FORMULA.match(text) else text


def unescape(cell: str) -> str:
    """The inverse of `escape`."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
