import hashlib
from dataclasses import replace

from egan_core.data import catalog
from egan_core.data.download import Remote


def redirect(monkeypatch, server, name, keep_size=False):
    """Point a catalog entry at the files that `server` holds, with their checksums."""
    source = catalog.CATALOG[name.lower()]

    def served(remote):
        content = (server.folder / remote.name).read_bytes()
        return Remote(
            f"{server.url}/{remote.name}", remote.checksum and hashlib.sha256(content).hexdigest()
        )

    info = source.info if keep_size else replace(source.info, size=None)
    moved = replace(source, info=info, remotes=tuple(map(served, source.remotes)))
    monkeypatch.setitem(catalog.CATALOG, name.lower(), moved)
