"""Downloads, from a server on the loopback interface that stands in for every host."""

import gzip
import hashlib
import json
import shutil
import socket
import ssl
import subprocess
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
BUSY = "Database connection error. Usually due to high server load. Please wait for N seconds and try again."


class Handler(BaseHTTPRequestHandler):
    """Gives a path's answers in turn, and then repeats the last."""

    def do_HEAD(self):
        body = self.server.answers.get(self.path, [None])[0] if self.server.tells_sizes else None
        self.send_response(200 if isinstance(body, bytes) else 405)
        self.send_header("Content-Length", str(len(body)) if isinstance(body, bytes) else "0")
        self.end_headers()

    def do_GET(self):
        self.server.asked.append(self.path)
        answers = self.server.answers.get(self.path, self.server.otherwise)
        answer = answers.pop(0) if len(answers) > 1 else answers[0]
        if answer == "stall":
            self.server.finished.wait(10)
        elif isinstance(answer, int):
            self.send_error(answer)
        elif isinstance(answer, tuple):
            status, headers, body = answer
            self.send_response_only(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)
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
        server.slept, server.tells_sizes = [], True
        server.finished, server.url = threading.Event(), f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setenv("SSAC_MIRROR", server.url)
        monkeypatch.setenv("SSAC_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("SSAC_DATA", raising=False)
        monkeypatch.setattr(download.time, "sleep", server.slept.append)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.finished.set()
        server.shutdown()


def fetch(server, answers, path):
    server.answers["/file"] = answers
    file = File(path.name, f"{server.url}/file", hashlib.sha256(CONTENT).hexdigest())
    Downloader(timeout=0.5).fetch(file, path, lambda path: None)


def publish(server, name, content, md5=None, host=None):
    """Serve a data set as OpenML does: a description, which gives the address and MD5 of the ARFF file."""
    number = entries()[name].files[0].openml
    host = host or server.url
    path = f"/data/v1/download/{number + 50_000}/{name}.arff"
    description = {"id": str(number), "url": host + path, "md5_checksum": md5 or hashlib.md5(content).hexdigest()}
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


def test_a_host_that_never_answers_is_given_up(server):
    server.otherwise = ["hang up"]
    result = CliRunner().invoke(main, ["data", "fetch", "fbis", "ohscal", "new3s", "re0", "la1s", "wine"])
    assert result.exit_code == 1 and "5 of 6 data sets could not be fetched" in result.stderr
    assert result.stderr.count("failed for 3 files in a row") == 2
    assert len(set(server.asked)) == 3


def test_a_host_that_takes_no_call_is_found_out_once(server, monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("SSAC_MIRROR", f"http://127.0.0.1:{closed.getsockname()[1]}")
        result = CliRunner().invoke(main, ["data", "fetch", "fbis", "ohscal", "re0"])
    assert result.stderr.count("can't be reached. Run") == 3
    assert server.slept == [0.5, 2]


def fetch_openml(downloader, name, folder):
    downloader.fetch(entries()[name].files[0], folder / name, lambda path: None)
    return (folder / name).read_bytes()


def refusal(code, message, form="json", status=412):
    xml = f'<oml:error xmlns:oml="http://openml.org/openml">\n<oml:code>{code}</oml:code><oml:message>{message}</oml:message></oml:error>'
    body = json.dumps({"error": {"code": str(code), "message": message}}) if form == "json" else xml
    return status, {}, body.encode()


@pytest.mark.parametrize(("form", "status"), [("json", 412), ("xml", 412), ("xml", 200)])
def test_openmls_overload_is_retried(server, tmp_path, form, status):
    publish(server, "fbis", CONTENT)
    server.answers["/api/v1/json/data/389"][:0] = [refusal(107, BUSY, form, status)] * 4
    assert fetch_openml(Downloader(), "fbis", tmp_path) == CONTENT
    assert server.slept == [1, 2, 4, 8]


@pytest.mark.parametrize(
    ("code", "text", "named", "n_requests"),
    [(111, "Unknown dataset", "Unknown dataset", 1), (107, BUSY, "Database connection error", 5)],
)
def test_openmls_own_code_is_named(server, tmp_path, code, text, named, n_requests):
    server.otherwise = [refusal(code, text)]
    with pytest.raises(DownloadFailed, match=rf"answered 412 \(OpenML's code {code}: {named}\)"):
        fetch_openml(Downloader(), "fbis", tmp_path)
    assert len(server.asked) == n_requests


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"Retry-After": "30"}, 30),
        ({"Retry-After": "Fri, 31 Dec 1999 23:59:59 GMT", "Date": "Fri, 31 Dec 1999 23:59:17 GMT"}, 42),
        ({"Retry-After": "Fri, 31 Dec 1999 23:59:59 GMT"}, 1),
        ({"Retry-After": "soon"}, 1),
        ({"Retry-After": "-5"}, 1),
    ],
)
def test_retry_after_is_honoured(server, tmp_path, headers, seconds):
    fetch(server, [(429, headers, b""), CONTENT], tmp_path / "a.csv")
    assert server.slept == [pytest.approx(seconds, abs=0.9)]


def test_retry_after_is_honoured_behind_a_redirect(server, tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as other:
        other.answers, other.otherwise, other.asked = {}, [(503, {"Retry-After": "30"}, b""), CONTENT], []
        threading.Thread(target=other.serve_forever, args=[0.01]).start()
        try:
            fetch(server, [(302, {"Location": f"http://127.0.0.1:{other.server_port}/"}, b"")], tmp_path / "a.csv")
        finally:
            other.shutdown()
    assert server.slept == [pytest.approx(30, abs=0.9)]


def test_a_host_that_asks_for_a_long_wait_is_left_alone(server):
    server.otherwise = [(503, {"Retry-After": "86400"}, b"")]
    result = CliRunner().invoke(main, ["data", "fetch", "fbis", "re0"])
    assert result.stderr.count("asks for a wait of 86,400 seconds") == 2
    assert (len(server.asked), server.slept) == (1, [])


@pytest.mark.parametrize("slow", ["/api/v1/json/data/389", "/data/v1/download/50389/fbis.arff"])
def test_one_slow_file_does_not_cost_the_next(server, tmp_path, slow):
    publish(server, "fbis", CONTENT)
    publish(server, "re0", CONTENT)
    server.answers[slow] = ["stall"]
    downloader = Downloader(timeout=0.1, waits=())
    with pytest.raises(DownloadFailed, match=f"{slow} gave no answer"):
        fetch_openml(downloader, "fbis", tmp_path)
    downloader.timeout = 15
    assert fetch_openml(downloader, "re0", tmp_path) == CONTENT


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl")
def test_a_certificate_error_is_named_and_its_remedy_works(server, tmp_path, monkeypatch):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    words = "openssl req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=test"
    names = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    subprocess.run([*words.split(), *names], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    accept = server.get_request
    server.get_request = lambda: (context.wrap_socket(accept()[0], server_side=True), ("", 0))
    monkeypatch.setenv("SSAC_MIRROR", server.url.replace("http", "https"))
    with pytest.raises(DownloadFailed, match=r"certificate of 127.* is not trusted \(self.signed.*REQUESTS_CA_BUNDLE"):
        fetch(server, [CONTENT], tmp_path / "a.csv")
    assert server.slept == []
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(certificate))
    fetch(server, [CONTENT], tmp_path / "a.csv")


@pytest.mark.parametrize("own_address", [False, True])
def test_the_mirror_serves_the_files_too(server, tmp_path, monkeypatch, own_address):
    monkeypatch.setenv("SSAC_MIRROR", f"{server.url}/copy/")
    with socket.socket() as origin:
        origin.bind(("127.0.0.1", 0))
        host = f"{server.url}/copy" if own_address else f"http://127.0.0.1:{origin.getsockname()[1]}"
        publish(server, "fbis", CONTENT, host=host)
        server.answers = {f"/copy{path}": answers for path, answers in server.answers.items()}
        assert fetch_openml(Downloader(), "fbis", tmp_path) == CONTENT


@pytest.mark.parametrize(("tells_sizes", "total"), [(True, ": 3.0 kB."), (False, ": about 49.9 MB.")])
@pytest.mark.parametrize("command", [["data", "fetch", GEMLER, "AP_Breast_Colon"], ["run", "study.yaml"]])
def test_the_total_size_comes_before_the_first_file(server, tmp_path, monkeypatch, command, tells_sizes, total):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "study.yaml").write_text(f"datasets: [{GEMLER}, AP_Breast_Colon]\nmethods: [Simple]")
    publish(server, GEMLER, b"x" * 1000)
    publish(server, "AP_Breast_Colon", b"x" * 2000)
    server.tells_sizes = tells_sizes
    lines = CliRunner().invoke(main, command).stderr.splitlines()
    assert lines[1].startswith("Downloading 2 files") and lines[1].endswith(total)
    assert lines[2].startswith(f"[1/2] {GEMLER}: 0 bytes of ") and lines[3].startswith("[2/2]")
    assert len(server.asked) == 4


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
