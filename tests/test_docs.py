import doctest
import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
# A text block straight after an example is what it prints, in which ... stands for anything.
EXAMPLE = re.compile(r"```(sh|python)\n(.*?)```\n(?:\n```text\n(.*?)```)?", re.DOTALL)
DECIMALS = re.compile(r"\d+\.\d+")  # A confidence differs a little from one processor to another.
PAGES = [
    page
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    if EXAMPLE.search(page.read_text("utf-8"))
]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_print_what_the_page_shows(page, tmp_path):
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for language, code, shown in EXAMPLE.findall(page.read_text("utf-8")):
        command = ["bash", "-eo", "pipefail", "-c"] if language == "sh" else [sys.executable, "-c"]
        result = subprocess.run(
            [*command, code], cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert result.returncode == 0, result.stderr
        sides = (DECIMALS.sub("#", text) for text in (shown, result.stdout))
        flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
        assert doctest.OutputChecker().check_output(*sides, flags), f"{code}printed:\n{result.stdout}"
        if "..." not in shown:
            figures = ([*map(float, DECIMALS.findall(text))] for text in (shown, result.stdout))
            assert next(figures) == pytest.approx(next(figures), rel=0.05, abs=0.05)


def test_the_demo_shows_a_repair(capsys):
    runpy.run_path(str(ROOT / "examples/demo.py"))
    assert "Nairobi" in capsys.readouterr().out


def test_the_results_page_matches_the_saved_results():
    generator = runpy.run_path(str(ROOT / "benchmarks/results_page.py"))
    assert generator["PAGE"].read_text("utf-8") == generator["page"]()
