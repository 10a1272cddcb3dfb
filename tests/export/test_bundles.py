import json
import shlex
from io import BytesIO
from zipfile import ZipFile

import numpy as np
import pytest
from typer.testing import CliRunner

from egan_core import UserError
from egan_core.cli.commands import cli
from egan_core.export import provenance
from egan_core.export.bundles import layout
from egan_core.export.bundles.writing import bundled
from tests.export.runs import finished, people


def changed(bundle, change):
    with ZipFile(BytesIO(bundle)) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    change(files)
    with ZipFile(result := BytesIO(), "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return result


def replacing(name, old, new):
    def change(files):
        assert old.encode() in files[name]
        files[name] = files[name].replace(old.encode(), new.encode())

    return change


def array(name, change):
    def in_files(files):
        np.save(buffer := BytesIO(), change(np.load(BytesIO(files[f"data/{name}.npy"]))))
        files[f"data/{name}.npy"] = buffer.getvalue()

    return in_files


def contents(workspace):
    with workspace.store.transaction() as connection:
        rows = list(connection.iterdump())
    return rows, sorted(p for p in workspace.home.rglob("*") if not p.name.startswith("egan."))


def test_a_run_opens_elsewhere_with_its_data_and_steps(workspace, own_workspace, race):
    other = own_workspace.import_dataset(race.dataset, *people(60), label="team").info
    opened = own_workspace.open_bundle(bundle := BytesIO(bundled(workspace.result(race))))
    assert str(workspace.home).encode() not in ZipFile(bundle).read("run.json")
    assert (opened.test, opened.fingerprint) == (race.test, race.fingerprint)
    assert own_workspace.library.info(race.dataset) == other
    assert own_workspace.library.info(opened.dataset).fingerprint == race.fingerprint
    for model in ("single", "ensemble"):
        assert own_workspace.predict(opened, model=model).equals(
            workspace.predict(race, model=model)
        )
    ours, theirs = workspace.trials(race), own_workspace.trials(opened)
    assert [each.outcome for each in theirs] == [each.outcome for each in ours]
    assert own_workspace.steps(theirs[0]) == workspace.steps(ours[0])
    assert not any(own_workspace.store.outcome(each.key) for each in ours)
    assert own_workspace.open_bundle(bundle) == opened
    assert len(own_workspace.runs()) == 1


def test_forged_scores_neither_replace_a_workspaces_own_nor_are_recalled(workspace, club):
    def forge(files):
        document = json.loads(files["run.json"])
        document["run"]["notes"] = ["![x](http://localhost/x) <b>"]
        for each in document["trials"]:
            each["outcome"]["test"] = 0.123
        files["run.json"] = json.dumps(document)

    before = workspace.trials(club)
    opened = workspace.open_bundle(changed(bundled(workspace.result(club)), forge))
    assert workspace.trials(opened)[0].outcome.test == 0.123
    assert not any(markup in opened.notes[0] for markup in ("[", "<", "://"))
    assert workspace.trials(club) == before
    repeated = CliRunner().invoke(cli, [*shlex.split(provenance.command(opened))[1:], "--json"])
    again = json.loads(repeated.stdout)
    assert (again["options"], again["test"]) == (club.options, club.test)
    new = people(30, seed=3)
    assert workspace.predict(opened, *new, warn=print).equals(
        workspace.predict(club, *new, warn=print)
    )


def test_a_comparison_gives_a_report_and_a_bundle(workspace, own_workspace, tmp_path):
    tiny = {"epochs": 3, "train_epochs": 3, "searches": 1, "tune": 0, "repeats": 1, "splits": 1}
    run = finished(workspace, workspace.compare("Digits", methods="egan,gcn", **tiny))
    with pytest.raises(UserError, match="no one model"):
        workspace.predict(run)
    assert [path.name for path in workspace.export(run, tmp_path)] == ["bundle.zip", "report.html"]
    assert "<td>GCN</td>" in (tmp_path / "report.html").read_text()
    opened = own_workspace.open_bundle(tmp_path / "bundle.zip")
    assert (opened.results, opened.verdict) == (run.results, run.verdict)
    assert own_workspace.entries(opened) == workspace.entries(run)
    repeated = CliRunner().invoke(cli, [*shlex.split(provenance.command(run))[1:], "--json"])
    assert json.loads(repeated.stdout)["options"] == run.options


FAULTS = {
    "a path outside": lambda files: files.update({"../outside.json": b"{}"}),
    "a pickle": array("labels", lambda labels: labels.astype(object)),
    "no manifest": lambda files: files.pop("run.json"),
    "no weights": lambda files: [files.pop(n) for n in list(files) if n.startswith("weights")],
    "cut weights": lambda files: files.update({max(files): files[max(files)][:-9]}),
    "a newer format": replacing("run.json", '"format": 1', '"format": 2'),
    "a queued run": replacing("run.json", '"state": "done"', '"state": "queued"'),
    "a far date": replacing("run.json", '"created": ', '"created": 99999'),
    "an endless training": replacing("steps.json", "[[1,", "[[99999999999999999999,"),
    "code as a layer": replacing("run.json", '"gat"', '"print(1)"'),
    "a wrong option": replacing(
        "run.json", '"metric": "accuracy",\n   "c', '"metric": "x",\n   "c'
    ),
    "a path as a name": replacing("run.json", '"Club out"', '"../Club"'),
    "an edge to nowhere": array("adjacency.indices", lambda ends: ends + 1000),
    "an unknown class": array("labels", lambda labels: labels + 9),
    "too few names": replacing("data/names.json", '"007", ', ""),
    "another encoding": replacing("data/encoding.json", '"oslo"', '"oslo", "bern"'),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_bad_bundle_leaves_the_workspace_as_it_was(workspace, own_workspace, club, fault):
    bundle, before = (
        changed(bundled(workspace.result(club)), FAULTS[fault]),
        contents(own_workspace),
    )
    with pytest.raises(UserError, match="Cannot open"):
        own_workspace.open_bundle(bundle)
    assert contents(own_workspace) == before


def test_a_large_or_damaged_file_gets_a_message(workspace, own_workspace, club, monkeypatch):
    bundle, random = bundled(workspace.result(club)), np.random.default_rng(0)
    for end in random.integers(len(bundle), size=10):
        with pytest.raises(UserError, match="damaged"):
            own_workspace.open_bundle(BytesIO(bundle[:end]))
    monkeypatch.setattr(layout, "MAX_BYTES", len(bundle) // 2)
    with pytest.raises(UserError, match="limit"):
        own_workspace.open_bundle(BytesIO(bundle))
