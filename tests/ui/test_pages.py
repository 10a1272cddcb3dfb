import subprocess
import sys
from pathlib import Path

import pytest

from egan_core.spec.options import SearchOptions
from tests import samples

testing = pytest.importorskip("streamlit.testing.v1")

ROOT = Path(__file__).parents[2]
PAGES = sorted(path.stem for path in (ROOT / "pages").glob("*.py"))


def visit(page, **query):
    app = testing.AppTest.from_string("from app import main\nmain()", default_timeout=60).run()
    app.query_params.update(query)
    app.switch_page(str(ROOT / "pages" / f"{page}.py")).run()
    assert not app.exception
    return app


@pytest.fixture
def empty(own_workspace, monkeypatch):
    monkeypatch.setenv("EGAN_HOME", str(own_workspace.home))
    monkeypatch.setattr(type(own_workspace), "warm_up", lambda _: None)
    return own_workspace


@pytest.mark.parametrize("page", ["run", "runs"])
def test_an_empty_workspace_says_what_to_do(page, empty):
    assert "Start a search" in visit(page).info[0].value


def test_no_page_imports_torch(workspace):
    workspace.wait(workspace.search("Digits", **samples.TINY, proxy=0.5))
    script = (
        "import sys; from tests.ui.test_pages import PAGES, visit\n"
        "assert all(visit(page, dataset='Digits').title for page in PAGES)\n"
        "assert 'pandas' in sys.modules and not {'torch', 'numba'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], cwd=ROOT, check=True)


def test_the_form_submits_what_it_shows(workspace):
    app = visit("search", dataset="Digits")
    for name, value in (samples.TINY | {"layers": 2, "temperature": 2.0}).items():
        app.number_input(key=name).set_value(value)
    app.button[-1].click().run()
    run = workspace.wait(workspace.runs(limit=1)[0])
    assert run.options == SearchOptions(
        **samples.TINY, layers=2, temperature=2, finalists=2
    ).model_dump(mode="json")
    assert f"{100 * run.test:.1f} ±" in visit("run", run=run.id).metric[1].value


def test_presets_and_datasets_bring_their_defaults_and_keep_other_choices(empty):
    app = visit("search")
    app.number_input(key="layers").set_value(5)
    app.selectbox(key="preset").set_value("paper").run()
    assert [app.number_input(key=name).value for name in ("epochs", "layers")] == [600, 5]
    app.selectbox(key="dataset").set_value("PPI").run()
    assert (app.number_input(key="epochs").value, app.selectbox(key="metric").value) == (
        150,
        "micro_f1",
    )


def test_no_option_carries_over_to_another_page_or_goal(empty):
    app = visit("design")
    app.multiselect(key="tasks").set_value(["Minesweeper"]).run()
    app.switch_page(str(ROOT / "pages" / "search.py")).run()
    assert app.selectbox(key="metric").value == "accuracy"
    for goal in ("Find the best model", "Watch one search"):
        app.segmented_control(key="goal").set_value(goal).run()
    assert app.number_input(key="budget").value == 0


def test_against_auto_the_baselines_get_its_time_and_its_widths(empty, monkeypatch):
    monkeypatch.setattr(type(empty), "_revive", lambda _: None)
    app = visit("compare", dataset="Cora", split="public")
    app.pills(key="searchers").set_value(["auto"]).run()
    assert not next(each for each in app.button if each.label == "Compare").click().run().exception
    (run,) = empty.runs()
    assert (run.options["budget"], run.options["tune_hidden"]) == (120, 256)
    assert run.splits == "5 seeds on split public"


def test_a_long_search_is_offered_a_proxy(empty):
    app = visit("search", dataset="Computers", epochs="5000")
    app.button[0].click().run()
    assert app.number_input(key="proxy").value == 0.15


def test_text_from_a_link_stays_text(empty):
    (error,) = visit("run", run="`` ![x](http://localhost/x)").error
    assert error.value.startswith("``` There is no run")
    assert error.value.endswith(" ```")


@pytest.mark.parametrize("name", ["Graphs", "Tissues"])
def test_the_datasets_page_describes_collections(name, empty):
    samples.write_tu(samples.raw_folder(empty.library.raw, "Graphs"), "Graphs")
    samples.write_ppi(samples.raw_folder(empty.library.raw, "Tissues"))
    assert visit("datasets", dataset=name).metric[0].value == str(empty.load(name).size.nodes)
