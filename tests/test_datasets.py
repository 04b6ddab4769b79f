import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from structsim import datasets
from tests.io.test_formats import zipped

TS = "@classLabel true a b\n@data\n"
FILES = {
    "/tu/X.zip": zipped(
        {
            "X/X_A.txt": "1, 2\n2, 1\n",
            "X/X_graph_indicator.txt": "1\n1\n2\n",
            "X/X_graph_labels.txt": "1\n0\n",
        }
    ),
    "/ucr/Y.zip": zipped({"Y_TRAIN.ts": f"{TS}1,2:a\n3,4:b\n", "Y_TEST.ts": f"{TS}5,6:b\n"}),
    "/moleculenet/BBBP.csv": b"num,name,p_np,smiles\n7,ethanol,1,CCO\n",
    "/moleculenet/HIV.csv": b"smiles,HIV_active\nCCO,1\n",
    "/tu/Page.zip": b"<html>Please log in</html>",
}
STATED = {"/moleculenet/HIV.csv": 1000, "/tu/Huge.zip": 2**40}


@pytest.fixture
def fetch(tmp_path, monkeypatch):
    """``fetch`` from a server of the test's own. ``fetch.asked`` lists the requests."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            fetch.asked.append(self.path)
            content = FILES.get(self.path, b"")
            missing = 503 if "Busy" in self.path else 404
            self.send_response(200 if self.path in FILES | STATED else missing)
            self.send_header("Content-Length", STATED.get(self.path, len(content)))
            self.end_headers()
            self.wfile.write(content)

        def log_message(self, *_):
            pass

    def fetch(name, **options):
        mirror = f"http://127.0.0.1:{server.server_port}"
        return datasets.fetch(name, mirror=mirror, cache=tmp_path, **options)

    fetch.asked = []
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield fetch
        server.shutdown()


def test_a_set_is_downloaded_once(fetch, tmp_path):
    for _ in range(2):
        graphs = fetch("X")
        assert (list(graphs.sizes), list(graphs.target)) == ([2, 1], [1, 0])
        assert graphs.origin.paths == (tmp_path / "tu/X.zip",)
    assert fetch.asked == ["/tu/X.zip"]


def test_a_ucr_set_comes_whole_or_in_parts(fetch):
    assert list(fetch("Y").target) == ["a", "b", "b"]
    assert [points.tolist() for points in fetch("Y", part="test")] == [[5, 6]]
    assert fetch.asked == ["/tu/Y.zip", "/ucr/Y.zip"]


def test_a_wrong_target_does_not_cost_the_download(fetch):
    with pytest.raises(ValueError, match="did you mean 'num'"):
        fetch("BBBP", target="nums")
    assert (list(fetch("bbbp").target), list(fetch("BBBP", target="num").target)) == ([1], [7])
    assert len(fetch.asked) == 1


@pytest.mark.parametrize(
    ("name", "error", "message"),
    [
        ("Nothing", ValueError, "no data set 'Nothing' in tu or ucr"),
        ("../X", ValueError, "no data set's name"),
        ("Page", ValueError, "damaged"),
        ("Huge", ValueError, "larger than 8 GiB"),
        ("HIV", ConnectionError, "broke off"),
        ("Busy", ConnectionError, "503"),
    ],
)
def test_a_failed_download_leaves_nothing_in_the_cache(fetch, tmp_path, name, error, message):
    with pytest.raises(error, match=message):
        fetch(name)
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]
