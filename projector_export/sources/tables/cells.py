"""What the text of one cell holds. The patterns suit both Python's regular expressions and Arrow's."""

import re

MISSING = frozenset({"", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "null", "NULL", "None", "<NA>"})
# What str() leaves around the numbers of an array, a tensor or a list of NumPy scalars.
LIST_WRAPPING = r"(?:np\.\w+|array|tensor)\(|,\s*\w+=[^)]*|[()\[\]]"
# Without brackets, a few numbers in a cell are more likely a date, a place or a telephone number.
_MIN_BARE_LENGTH = 8


def number_pattern(decimal_mark: str) -> str:
    mark = f"[{decimal_mark}]"
    return rf"[-+−]?(?:(?:[0-9]+{mark}?[0-9]*|{mark}[0-9]+)(?:[eE][-+]?[0-9]+)?|(?i:nan|inf|infinity))"


def thousands_mark(decimal_mark: str) -> str:
    return f"[{',' if decimal_mark == '.' else '.'} '’\u00a0\u202f]"


def grouped_pattern(decimal_mark: str) -> str:
    """`1,234.5`. Only the fraction shows that the other mark parts thousands."""
    return rf"[-+−]?[0-9]{{1,3}}(?:{thousands_mark(decimal_mark)}[0-9]{{3}})+[{decimal_mark}][0-9]+"


_NUMBER = re.compile("|".join([number_pattern(".,"), grouped_pattern("."), grouped_pattern(",")]))
_LIST_START = re.compile(rf"[\s{{]*{number_pattern('.')}(?:[,;|\s]+{number_pattern('.')})+")
# How Spark prints a sparse vector.
SPARSE_TEXT = re.compile(r"\s*\([0-9]+,\s*\[[0-9, ]*\],\s*\[")


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell))


def is_list_text(cell: str, expected: bool = False) -> bool:
    """Where a list is `expected`, any two numbers are one."""
    text = re.sub(LIST_WRAPPING, " ", cell[:400])
    start = _LIST_START.match(text)
    # `[1, 2] and so on` is prose.
    if not start or re.search(r"[^\W\d_]{4}", text[start.end() :]):
        return False
    is_bracketed = cell.startswith(("[", "{", "(", "array(", "tensor("))
    is_long = len(re.split(r"[,;|\s]+", start[0])) >= _MIN_BARE_LENGTH
    return is_bracketed or is_long or (expected and not is_number(cell))
