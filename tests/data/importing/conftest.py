import pandas as pd
import pytest

from egan_core import UserError
from tests.data.importing.people import Imported


@pytest.fixture
def save(tmp_path):
    """Write files, from DataFrames, text or bytes, into a new folder. `a_csv` is a.csv."""

    def write(**contents):
        folder = tmp_path / f"files{len(list(tmp_path.iterdir()))}"
        folder.mkdir()
        for name, content in contents.items():
            if isinstance(content, pd.DataFrame):
                content = content.to_csv(index=False)
            data = content.encode() if isinstance(content, str) else content
            (folder / ".".join(name.rsplit("_", 1))).write_bytes(data)
        return folder

    return write


@pytest.fixture
def load(library):
    def run(*sources, **options):
        report = library.import_dataset("mine", sources, **options)
        fingerprint = report.info.fingerprint
        return Imported(report, library.load(fingerprint), library.names(fingerprint))

    return run


@pytest.fixture
def refusal(library):
    """The message of an import that fails, which must leave nothing behind."""

    def run(*sources, **options):
        before = set(library.converted.rglob("*"))
        with pytest.raises(UserError) as caught:
            library.import_dataset("mine", sources, **options)
        assert set(library.converted.rglob("*")) == before
        return str(caught.value)

    return run
