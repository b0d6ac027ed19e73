import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from samples import zipped

from dglsize import InputError, load
from dglsize.data import catalog
from dglsize.data.published_splits import published_split

FILES = {f"MUTAG/{path.name}": path.read_bytes() for path in (catalog._BUNDLE / "MUTAG").iterdir()}
GOOD = zipped(FILES)
RELABELLED = zipped(FILES | {"MUTAG/MUTAG_graph_labels.txt": b"1\n" * 188})

# Graphs, nodes and undirected edges, as the publishers state them.
SIZES = {
    "BBBP": (2039, 49_068, 52_921),
    "BACE": (1513, 51_577, 55_768),
    "PROTEINS": (1113, 43_471, 81_044),
    "MUTAG": (188, 3371, 3721),
    "ENZYMES": (600, 19_580, 37_282),
    "NCI1": (4110, 122_747, 132_753),
    "NCI109": (4127, 122_494, 132_604),
    "DD": (1178, 334_925, 843_046),
    "IMDB-BINARY": (1000, 19_773, 96_531),
    "REDDIT-BINARY": (2000, 859_254, 995_508),
}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        status, body, length = self.server.reply
        self.send_response(status)
        self.send_header("Content-Length", str(length or len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.reply = [], (200, GOOD, None)
        server.url = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setenv("DGLSIZE_MIRROR", f"{server.url}/data/")
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def test_a_download_is_cached(server, mutag):
    assert load("MUTAG").checksum == load("mutag").checksum == mutag.checksum
    assert server.requests == ["/data/tu/MUTAG.zip"]


def test_without_a_mirror_the_publisher_is_asked(server, monkeypatch):
    monkeypatch.delenv("DGLSIZE_MIRROR")
    monkeypatch.setattr(catalog, "BUNDLED", ())
    monkeypatch.setitem(catalog.PUBLISHERS, "tu", server.url)
    assert len(load("MUTAG")) == 188
    assert server.requests == ["/MUTAG.zip"]


def test_the_packing_does_not_matter(server, mutag):
    repacked = {name.removeprefix("MUTAG/"): FILES[name] for name in sorted(FILES, reverse=True)}
    server.reply = 200, zipped(repacked | {"README": "new"}, zipfile.ZIP_STORED), None
    assert load("MUTAG").checksum == mutag.checksum


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ((200, GOOD[:5000], len(GOOD)), "cut off"),
        ((200, GOOD[:5000], None), "cut off"),
        ((200, GOOD[:200] + bytes(50) + GOOD[250:], None), "damaged"),
        ((200, RELABELLED, None), "checksum"),
        ((200, b"<html>Please sign in</html>", None), "not a zip"),
        ((404, b"", None), "404"),
    ],
    ids=["dropped", "short", "corrupt", "other content", "login page", "missing"],
)
def test_a_bad_download_is_never_kept(server, home, reply, message):
    server.reply = reply
    with pytest.raises(InputError, match=f"{message}.*DGLSIZE_MIRROR.*make quick"):
        load("MUTAG")
    assert [path for path in home.rglob("*") if path.is_file()] == []
    server.reply = 200, GOOD, None
    assert len(load("MUTAG")) == 188


@pytest.mark.parametrize("content", [GOOD[:5000], RELABELLED, b""], ids=["cut", "changed", "empty"])
def test_a_broken_cache_is_fetched_again(server, home, mutag, content):
    load("MUTAG")
    (home / "data/tu/MUTAG.zip").write_bytes(content)
    assert load("MUTAG").checksum == mutag.checksum
    assert len(server.requests) == 2


def test_a_published_split_with_other_indices_is_refused(server, monkeypatch):
    with monkeypatch.context() as patch:
        patch.delenv("DGLSIZE_MIRROR")
        bace = load("BACE")
    server.reply = 200, b'{"train": [0], "val": [1], "small_test": [2], "large_test": [3]}', None
    with pytest.raises(InputError, match="differ from the published"):
        published_split(bace)


@pytest.mark.parametrize("name", catalog.CATALOG)
def test_each_dataset_has_its_published_size(name, request):
    if name not in catalog.BUNDLED:
        request.getfixturevalue("mirror")
    facts = load(name).describe()
    assert (facts["graphs"], facts["nodes"], facts["edges"]) == SIZES[name]


@pytest.mark.parametrize("name", catalog.BUNDLED)
def test_bundled_data_equals_the_publishers(name, mirror, monkeypatch):
    downloaded = load(name)
    monkeypatch.delenv("DGLSIZE_MIRROR")
    assert load(name).checksum == downloaded.checksum
