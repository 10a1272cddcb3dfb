import shutil
import ssl
import subprocess
import zipfile

import pytest

from egan_core import UserError
from egan_core.data import catalog, download
from tests import samples
from tests.data.serving import redirect

FILE = "tolokers.npz"


@pytest.fixture
def served(server, monkeypatch):
    samples.write_heterophilous(server.folder, FILE)
    redirect(monkeypatch, server, "Tolokers")
    return server.folder / FILE


def assert_nothing_kept(library, name):
    assert library.state(name) == "not downloaded"
    assert not [path for path in library.raw.rglob("*") if path.is_file()]


def test_every_catalog_address_uses_tls_and_every_pickle_has_a_checksum():
    remotes = [remote for source in catalog.CATALOG.values() for remote in source.remotes]
    assert all(remote.url.startswith("https://") for remote in remotes)
    assert all(remote.checksum or remote.name.endswith(".zip") for remote in remotes)


def test_a_download_reports_progress_and_happens_once(served, library):
    shares = []
    first = library.prepare("tolokers", lambda _, share: shares.append(share))
    served.unlink()
    assert 1 in shares
    assert (library.prepare("Tolokers"), library.state("Tolokers")) == (first, "downloaded")


@pytest.mark.parametrize("fault", ["cut off", "checksum", "404"])
def test_a_failed_download_names_file_and_folder_and_is_not_kept(fault, served, server, library):
    whole, server.cuts_off = served.read_bytes(), fault == "cut off"
    if fault == "checksum":
        served.write_bytes(whole[:-1] + b"x")
    if fault == "404":
        served.unlink()
    with pytest.raises(UserError, match=f"{FILE}.*{fault}") as caught:
        library.prepare("Tolokers")
    folder = library.raw / "Tolokers" / "raw"
    assert str(folder) in str(caught.value)
    assert_nothing_kept(library, "Tolokers")
    (folder / FILE).write_bytes(whole)  # The cure that the message gives.
    assert library.load(library.prepare("Tolokers")).size.nodes == 150


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl")
def test_an_untrusted_certificate_is_refused(server, library, monkeypatch, tmp_path):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    command = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=127.0.0.1"]
    subprocess.run([*command, "-keyout", key, "-out", certificate], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    server.socket = context.wrap_socket(server.socket, server_side=True)
    server.url = server.url.replace("http", "https")
    samples.write_heterophilous(server.folder, FILE)
    redirect(monkeypatch, server, "Tolokers")
    with pytest.raises(UserError, match="certificate"):
        library.prepare("Tolokers")


def test_a_pickle_with_the_wrong_checksum_is_neither_read_nor_overwritten(library):
    samples.write_planetoid(folder := samples.raw_folder(library.raw, "Cora"), "cora")
    before = (folder / "ind.cora.allx").read_bytes()
    with pytest.raises(UserError, match=r"ind\.cora\.allx does not match"):
        library.prepare("Cora")
    assert (folder / "ind.cora.allx").read_bytes() == before


def test_a_data_folder_that_cannot_be_written_gets_a_message(served, library):
    library.raw.touch()
    with pytest.raises(UserError, match="Cannot store Tolokers"):
        library.prepare("Tolokers")


def test_a_git_blob_id_serves_as_a_checksum(tmp_path):
    (path := tmp_path / "hello").write_bytes(b"hello\n")
    remote = download.Remote("https://host/hello", "ce013625030ba8dba906f756967f9e9ca394464a")
    assert remote.matches(path)
    path.write_bytes(b"hallo\n")
    assert not remote.matches(path)


@pytest.fixture
def archive(server, tmp_path):
    (tmp_path / "loose").mkdir()
    samples.write_tu(tmp_path / "loose", "MUTAG")
    shutil.make_archive(server.folder / "MUTAG", "zip", tmp_path / "loose")
    return server.folder / "MUTAG.zip"


@pytest.mark.parametrize("fault", ["truncated", "flipped", "wrong size", "too large"])
def test_a_bad_archive_is_not_kept(fault, archive, server, library, monkeypatch):
    content = bytearray(archive.read_bytes())
    if fault == "flipped":
        content[100] ^= 0xFF
    archive.write_bytes(content[:-30] if fault == "truncated" else content)
    if fault == "too large":
        monkeypatch.setattr(download, "MAX_UNPACKED_BYTES", 100)
    redirect(monkeypatch, server, "MUTAG", keep_size=fault == "wrong size")
    with pytest.raises(UserError, match=r"MUTAG\.zip"):
        library.prepare("MUTAG")
    assert_nothing_kept(library, "MUTAG")


def test_an_archive_put_there_by_hand_is_used(archive, server, library, monkeypatch):
    redirect(monkeypatch, server, "MUTAG")
    archive.rename(samples.raw_folder(library.raw, "MUTAG") / archive.name)
    assert library.load(library.prepare("MUTAG")).size.graphs == 40


def test_an_archive_cannot_write_outside_its_folder(tmp_path):
    (into := tmp_path / "a" / "b").mkdir(parents=True)
    with zipfile.ZipFile(archive := tmp_path / "bad.zip", "w") as zipped:
        for name in ["../up", f"{tmp_path}/absolute", "..\\..\\windows", "x/.."]:
            zipped.writestr(name, "text")
    download.unpack(archive, into)
    written = {path for path in tmp_path.rglob("*") if path.is_file()} - {archive}
    assert written == {into / name for name in ("up", "absolute", "windows")}


@pytest.mark.parametrize(
    ("part", "text"),
    [
        ("A", "1, x\n"),
        ("A", "1, 99999\n"),
        ("A", "0, 1\n"),
        ("A", "1, 200\n"),
        ("graph_labels", "1\n"),
        ("node_labels", ""),
    ],
)
def test_a_damaged_local_file_gets_a_message(part, text, library):
    samples.write_tu(folder := samples.raw_folder(library.raw, "Own"), "Own")
    library.prepare("Own")
    (folder / f"Own_{part}.txt").write_text(text)
    with pytest.raises(UserError, match="Cannot read Own"):
        library.prepare("Own")


@pytest.mark.parametrize("name", ["Coar", "TU:../x", ""])
def test_an_unknown_name_lists_the_known_ones(name, library):
    with pytest.raises(UserError, match=r"Unknown dataset.*Cora"):
        library.info(name)
