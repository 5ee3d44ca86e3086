"""The manual's examples run, its links lead somewhere, and it names every option."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from samples import command

ROOT = Path(__file__).parents[1]
PAGES = {page: page.read_text(encoding="utf-8") for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
EXAMPLE = re.compile(r"^```(python|sh)\n(.*?)^```", re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", [page for page in PAGES if EXAMPLE.search(PAGES[page])], ids=lambda page: page.name)
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    names = {}
    for language, code in EXAMPLE.findall(PAGES[page]):
        if language == "python":
            exec(code, names)
        else:
            subprocess.run(["bash", "-ec", code], check=True)
    assert list(tmp_path.glob("logs/*/checkpoint"))


def test_links_lead_somewhere():
    for page, text in PAGES.items():
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", EXAMPLE.sub("", text)):
            target = (page.parent / file).resolve() if file else page
            assert target.exists(), (page.name, file)
            if anchor:
                assert f"# {anchor.replace('-', ' ')}\n" in PAGES[target].lower(), (page.name, anchor)


@pytest.mark.parametrize("name", ["export", "neighbors", "compare", "review", "share", "plot", "table"])
def test_every_option_is_documented(name):
    options = set(re.findall(r"^  (?:-\w(?: \w+)?, )?(--[\w-]+)", command(name, "--help").stdout, re.MULTILINE))
    documented = set(re.findall(r"--[\w-]+", "".join(PAGES.values())))
    assert options - documented == {"--help"} - documented
    assert len(options) > 1
