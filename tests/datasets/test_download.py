"""Downloads, from a server on the loopback interface that stands in for every host."""

import gzip
import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from click.testing import CliRunner

from ssac.cli.main import main
from ssac.datasets import download
from ssac.datasets.catalogue import File, entries
from ssac.datasets.download import Downloader, DownloadFailed
from ssac.datasets.store import DataUnavailable, Store

CONTENT = b"a,b\n1,2\n"
GEMLER = "AP_Endometrium_Prostate"


class Handler(BaseHTTPRequestHandler):
    """Gives a path's answers in turn, and then repeats the last."""

    def do_GET(self):
        self.server.asked.append(self.path)
        answers = self.server.answers.get(self.path, self.server.otherwise)
        answer = answers.pop(0) if len(answers) > 1 else answers[0]
        if answer == "stall":
            self.server.finished.wait(10)
        elif isinstance(answer, int):
            self.send_error(answer)
        elif answer != "hang up":
            body = CONTENT[:3] if answer == "cut" else answer
            self.send_response(200)
            self.send_header("Content-Length", str(len(body) + (answer == "cut")))
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *args):
        pass


@pytest.fixture(autouse=True)
def server(tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.answers, server.otherwise, server.asked = {}, [404], []
        server.finished, server.url = threading.Event(), f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setenv("SSAC_MIRROR", server.url)
        monkeypatch.setenv("SSAC_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("SSAC_DATA", raising=False)
        monkeypatch.setattr(download.time, "sleep", lambda seconds: None)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.finished.set()
        server.shutdown()


def fetch(server, answers, path):
    server.answers["/file"] = answers
    file = File(path.name, f"{server.url}/file", hashlib.sha256(CONTENT).hexdigest())
    Downloader(timeout=0.5).fetch(file, path, lambda path: None)


def publish(server, name, content, md5=None):
    """Serve a data set as OpenML does: a description, which gives the address and MD5 of the ARFF file."""
    number = entries()[name].files[0].openml
    path = f"/data/v1/download/{number + 50_000}/{name}.arff"
    description = {"id": str(number), "url": server.url + path, "md5_checksum": md5 or hashlib.md5(content).hexdigest()}
    server.answers[f"/api/v1/json/data/{number}"] = [json.dumps({"data_set_description": description}).encode()]
    server.answers[path] = [content]


def gemler_file(sizes, n_genes=10_935):
    tissues = np.repeat(list(sizes), list(sizes.values()))
    values = np.random.default_rng(0).integers(1, 99_999, (len(tissues), n_genes)) / 10
    lines = ["@relation GEMLeR", "@attribute ID_REF numeric", *(f"@attribute {j}_s_at numeric" for j in range(n_genes))]
    lines += [f"@attribute Tissue {{{','.join(sizes)}}}", "@data"]
    lines += [f"{i},{','.join(map(str, row))},{tissues[i]}" for i, row in enumerate(values.tolist())]
    return "\n".join(lines).encode(), values, tissues


@pytest.mark.parametrize("fault", [503, 429, "cut", "hang up", "stall", b"other bytes"])
def test_a_passing_fault_is_retried(fault, server, tmp_path):
    fetch(server, [fault, CONTENT], tmp_path / "a.csv.gz")
    assert gzip.decompress((tmp_path / "a.csv.gz").read_bytes()) == CONTENT


@pytest.mark.parametrize(
    ("fault", "message", "n_requests"),
    [(404, "answered 404", 1), (500, "answered 500", 3), ("cut", "broke off", 3), (b"x", "wrong checksum", 3)],
)
def test_a_lasting_fault_leaves_no_file(fault, message, n_requests, server, tmp_path):
    with pytest.raises(DownloadFailed, match=message):
        fetch(server, [fault], tmp_path / "a.csv")
    assert (len(server.asked), list(tmp_path.iterdir())) == (n_requests, [])


def test_an_endless_file_is_cut_off(server, tmp_path, monkeypatch):
    monkeypatch.setattr(download, "MAX_BYTES", 5)
    with pytest.raises(DownloadFailed, match="more than 5 bytes"):
        fetch(server, [CONTENT], tmp_path / "a.csv")


def test_a_dead_network_is_found_out_once(server):
    server.otherwise = ["hang up"]
    result = CliRunner().invoke(main, ["data", "fetch", "thesis-text", "wine"])
    assert result.exit_code == 1
    assert result.stderr.count("can't be reached") == 8
    assert "8 of 9 data sets could not be fetched" in result.stderr
    assert server.asked == ["/api/v1/json/data/389"] * 3


def test_offline_asks_nothing(server):
    with pytest.raises(DataUnavailable, match="downloads are off"):
        Store(offline=True).load("fbis")
    assert server.asked == []


def test_gemler_from_openml_at_its_real_size(server):
    content, values, tissues = gemler_file(entries()[GEMLER].classes)
    publish(server, GEMLER, content)
    assert CliRunner().invoke(main, ["data", "fetch", GEMLER]).exit_code == 0
    dataset = Store().load(GEMLER)
    assert len(server.asked) == 2
    assert dataset.X.shape == (130, 10_935)
    genes = [int(name.split("_")[0]) for name in dataset.feature_names]
    for code, tissue in enumerate(dataset.classes):
        assert np.allclose(dataset.X[dataset.y == code].sum(axis=0), values[tissues == tissue].sum(axis=0)[genes])


@pytest.mark.parametrize(
    ("content", "md5", "message"),
    [
        (
            gemler_file({"Endometrium": 60, "Prostate": 70}, 3)[0],
            None,
            r"\[61, 69\] rows, but this copy has \[60, 70\]",
        ),
        (gemler_file({"Endometrium": 61, "Prostate": 69}, 3)[0], "0" * 32, "wrong checksum"),
        (b"<html>Sign in</html>", None, "refused"),
    ],
    ids=["class sizes", "md5", "web page"],
)
def test_a_wrong_openml_file_is_not_kept(content, md5, message, server, tmp_path):
    publish(server, GEMLER, content, md5)
    with pytest.raises(DataUnavailable, match=message):
        Store().load(GEMLER)
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == []


def test_data_folder_then_cache_then_download(server, real_data):
    server.otherwise = [(real_data / "uci" / "sonar.all-data").read_bytes()]
    local = Store(real_data).load("CB")
    assert server.asked == []
    assert np.array_equal(Store().load("CB").X, local.X)
    (path,) = Store().fetch("CB")
    assert len(server.asked) == 1
    path.write_bytes(path.read_bytes().replace(b"0.0200", b"0.0201"))
    assert np.array_equal(Store().load("CB").X, local.X)
    assert len(server.asked) == 2
