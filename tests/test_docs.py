import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
EXAMPLE = re.compile(r"```(sh|python)\n(.*?)```", re.DOTALL)
PAGES = [
    page
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    if EXAMPLE.search(page.read_text("utf-8"))
]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path):
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for language, code in EXAMPLE.findall(page.read_text("utf-8")):
        command = ["bash", "-eo", "pipefail", "-c"] if language == "sh" else [sys.executable, "-c"]
        result = subprocess.run(
            [*command, code], cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert result.returncode == 0, result.stderr


def test_the_demo_shows_a_repair(capsys):
    runpy.run_path(str(ROOT / "examples/demo.py"))
    assert "Nairobi" in capsys.readouterr().out


def test_the_results_page_matches_the_saved_results():
    generator = runpy.run_path(str(ROOT / "benchmarks/results_page.py"))
    assert generator["PAGE"].read_text("utf-8") == generator["page"]()
