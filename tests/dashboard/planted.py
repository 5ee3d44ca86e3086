"""What the runs in conftest.py have planted in them."""

WORDS = [f"{stem}{ending}" for ending in range(60) for stem in ("Ash", "birch", "cedar", "elm", "fir")]
MISLABELLED = [10, 77, 203]
OUTLIER = 42
MOVED = [20, 121, 250]
MARKUP = ["<img src=x onerror='document.title=1'>", "<script>document.title=1</script>", "<u>u</u> &amp;"]
FORMULAS = ["=1+1", "+1", "-1+2", "@SUM(A1)"]
HOSTILE = [*MARKUP, *FORMULAS, 'a "quoted", line', "two\nlines", "007", "日本語 🙂", "__proto__"]
# Numbers with one blank cell, and texts of which one is long, has a line break, and says the most.
YEARS = [None if row == 3 else 1950 + row % 70 for row in range(len(WORDS))]
LONG_NOTE = "The card that I ordered never came,\nand " + "nobody answers when I call, " * 9 + "so I give up."
NOTES = [LONG_NOTE if row == 8 else "seen" if row % 2 else None for row in range(len(WORDS))]
