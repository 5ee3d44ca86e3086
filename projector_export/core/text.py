"""A value as text to show."""

import re

MISSING = "(missing)"
EMPTY = "(empty)"
# JavaScript counts the byte-order mark as space too.
SPACE = r"[\s\ufeff]"
# A spreadsheet runs a cell that starts like this as a formula, unless an apostrophe comes first.
FORMULA_START = "[\\s\v\x85\xa0\u2000-\u200a\u3000]*[=+@-]|[\\t\\r]"
# What our CSV makes of such a cell. The group is the start of the text as it was.
ESCAPED_FORMULA = f"^'({FORMULA_START})"

_BLANK = re.compile(f"{SPACE}+")
# Tabs, newlines and escape codes become their pictures: ␉, ␊, ␛.
_CONTROL_PICTURES = {code: 0x2400 + code for code in range(32)}


def display_text(value: object, most: int = 10_000) -> str:
    """One visible line of at most `most` characters."""
    if value is None or value != value:
        return MISSING
    text = str(value)
    if len(text) > most:
        text = text[: most - 1] + "…"
    if not text.isprintable():
        text = text.translate(_CONTROL_PICTURES).encode(errors="backslashreplace").decode()
    return "␣" * len(text) if _BLANK.fullmatch(text) else text or EMPTY
