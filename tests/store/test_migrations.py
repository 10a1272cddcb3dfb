import json
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import save_file

from egan_core import Workspace
from egan_core.analysis import tables

HERE = Path(__file__).parent


def test_a_workspace_of_version_1_opens_whole_and_its_model_still_predicts(tmp_path):
    with closing(sqlite3.connect(tmp_path / "egan.db")) as connection:
        connection.executescript((HERE / "version_1.sql").read_text())
    workspace = Workspace(tmp_path)
    (run,) = workspace.runs()
    search, _, final = workspace.trials(run)
    assert (run.architecture, run.test) == ("gcn,gcn/1/max", 0.4757929883138564)
    alphas = tables.alphas(search.trial.space, workspace.steps(search))
    assert alphas["Layer 1"].loc[2, "gcn"] == pytest.approx(0.6058, abs=1e-4)

    weights = json.loads((HERE / "version_1_weights.json").read_text())
    arrays = {name: np.array(values, np.float32) for name, values in weights.items()}
    save_file(arrays, workspace.store.artifacts.weights(final.key))
    assert workspace.library.prepare("Counting") == run.fingerprint
    tested = workspace.predict(run).query("split == 'test'")
    workspace.close()
    assert (tested.predicted == tested.known).mean() == pytest.approx(run.test)
