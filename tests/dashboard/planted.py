"""What the runs in conftest.py have planted in them."""

WORDS = [f"{stem}{ending}" for ending in range(60) for stem in ("Ash", "birch", "cedar", "elm", "fir")]
MISLABELLED = [10, 77, 203]
OUTLIER = 42
MOVED = [20, 121, 250]
MARKUP = ["<img src=x onerror='document.title=1'>", "<script>document.title=1</script>", "<u>u</u> &amp;"]
FORMULAS = ["=1+1", "+1", "-1+2", "@SUM(A1)"]
HOSTILE = [*MARKUP, *FORMULAS, 'a "quoted", line', "two\nlines", "007", "日本語 🙂", "__proto__"]
