"""The docs' examples run, and their links lead somewhere."""

import re
import shlex
from pathlib import Path

import pytest
from typer.testing import CliRunner

from egan_core.cli.commands import cli
from tests.data.importing.people import tables
from tests.test_cli import FLAGS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
STARTS = ("search", "train", "auto", "compare", "ablate", "study")


def commands(page):
    blocks = re.findall(r"```(?:sh|bash)\n(.*?)```", page.read_text(), re.DOTALL)
    lines = (line for block in blocks for line in re.split(r"\n|&& ", block))
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("egan ")]


def egan(*words):
    done = CliRunner().invoke(cli, words, catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.stdout


@pytest.fixture
def files(tmp_path, monkeypatch):
    for name, table in zip(("nodes", "edges"), tables(), strict=True):
        table.to_csv(tmp_path / f"{name}.csv", index=False)
    monkeypatch.chdir(tmp_path)


def test_the_readmes_commands_run_on_a_small_budget(workspace, files, real_data, monkeypatch):
    monkeypatch.setenv("EGAN_DATA", str(real_data("Cora")))
    shorter = {"search": FLAGS, "auto": ["--budget", "2"], "import": []}
    listed = [words for words in commands(PAGES[0]) if words != ["app"]]  # As tests/browser does.
    said = [egan(*words, *shorter[words[0]]) for words in listed]
    assert [text.split()[0] for text in said] == ["Run", "Imported", "Run"]


def test_every_run_in_the_docs_is_accepted(still, files):
    for name in ("club", "MyGraph"):
        egan("import", name, "nodes.csv", "edges.csv")
    listed = [words for page in PAGES for words in commands(page) if words[0] in STARTS]
    for words in listed:
        egan(*(words[: words.index("--to")] if "--to" in words else words), "--ray=", "--detach")
    assert len(still.runs()) == len(listed) > 15


def test_the_api_guides_example_runs(workspace, capsys):
    exec(re.search(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)[1], {})
    assert capsys.readouterr().out.startswith("done ")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_a_file_and_a_heading(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]
