"""Downloads, from a hub of the test's own, and the vetting of what a stranger may have named."""

import hashlib
import json
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib import metadata
from pathlib import Path

import pytest
from huggingface_hub import constants

from ssac.encoding.pretrained import DEFAULT, TextModelUnavailable, hub, names, open_text_model
from ssac.encoding.pretrained.vetting import vetted_modules

COMMIT = names.DEFAULT_REVISION
TRANSFORMER = {"type": "sentence_transformers.models.Transformer", "path": ""}


class HubHandler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.requests.append((self.path, self.headers["User-Agent"]))
        files = self.server.files
        if "/tree/" in self.path:
            tree = [{"type": "file", "path": path, "size": len(data), "oid": "0"} for path, data in files.items()]
            body = json.dumps(tree).encode()
        elif self.path.startswith("/api/models/"):
            siblings = [{"rfilename": path} for path in files]
            body = json.dumps({"id": "some/model", "sha": COMMIT, "siblings": siblings}).encode()
        else:
            body = files.get(self.path.split("/", 5)[-1])
        self.send_response(503 if body is None else 200)
        self.send_header("X-Repo-Commit", COMMIT)
        self.send_header("ETag", hashlib.sha256(body or b"").hexdigest())
        self.send_header("Content-Length", str(len(body or b"")))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body or b"")

    def do_GET(self):
        self.do_HEAD()

    def log_message(self, *args):
        pass


@pytest.fixture
def use_hub(tiny_text_model, tmp_path, monkeypatch):
    """Points the client, with an empty cache, at a loopback port."""

    def use(port):
        endpoint = f"http://127.0.0.1:{port}"
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, endpoint)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(constants, "ENDPOINT", endpoint)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)

    return use


@pytest.fixture
def server(use_hub, tiny_text_model, monkeypatch):
    """A hub on which the tiny model is the default."""
    with ThreadingHTTPServer(("127.0.0.1", 0), HubHandler) as server:
        server.requests = []
        server.files = {
            "tokenizer.json": (tiny_text_model / "tokenizer.json").read_bytes(),
            "onnx/model_quantized.onnx": (tiny_text_model / "model.onnx").read_bytes(),
        }
        hashes = {path: hashlib.sha256(data).hexdigest() for path, data in server.files.items()}
        monkeypatch.setattr(names, "DEFAULT_SHA256", hashes)
        use_hub(server.server_port)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def test_the_default_is_downloaded_once_and_says_so(server, tiny_text_model, capsys):
    model = open_text_model(DEFAULT)
    assert (model.name, model.identity) == (DEFAULT, open_text_model(tiny_text_model).identity)
    out, err = capsys.readouterr()
    assert not out
    assert "Downloading the text model Xenova/all-MiniLM-L6-v2 (24 MB)" in err
    for path, agent in server.requests:
        assert f"/resolve/{COMMIT}/" in path
        assert "agent/" not in agent and "torch/" not in agent

    server.requests.clear()
    open_text_model(DEFAULT, model.identity).encode(["a new text"])
    assert server.requests == []
    assert capsys.readouterr() == ("", "")


def test_a_file_with_another_hash_is_refused_and_the_remedy_works(server):
    good = server.files["tokenizer.json"]
    server.files["tokenizer.json"] += b" "
    with pytest.raises(TextModelUnavailable, match="damaged file") as raised:
        open_text_model(DEFAULT)
    server.files["tokenizer.json"] = good
    Path(str(raised.value).split("Delete ")[1].split(" to have")[0]).unlink()
    assert open_text_model(DEFAULT).name == DEFAULT


def test_a_failing_hub_is_asked_once(server):
    server.files.clear()
    with pytest.raises(TextModelUnavailable, match=r"could not be downloaded \(.*503"):
        open_text_model(DEFAULT)
    assert len(server.requests) == 1


@pytest.mark.parametrize(("listening", "cause"), [(False, ""), (True, "timed out")], ids=["refusing", "silent"])
def test_a_hub_out_of_reach_is_given_up(use_hub, monkeypatch, listening, cause):
    monkeypatch.setattr(hub, "PROBE_SECONDS", 0.05)
    monkeypatch.setattr("huggingface_hub.hf_hub_download", lambda *args, **kwargs: pytest.fail("It would retry."))
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        if listening:
            port.listen()
        use_hub(port.getsockname()[1])
        with pytest.raises(TextModelUnavailable, match=f"could not be downloaded.*{cause}"):
            open_text_model(DEFAULT)


def test_offline_mode_makes_no_request(server, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(TextModelUnavailable, match="HF_HUB_OFFLINE is set"):
        open_text_model(DEFAULT)
    assert server.requests == []


def test_without_the_extra_nothing_is_downloaded(server, monkeypatch):
    def missing(package):
        raise metadata.PackageNotFoundError(package)

    monkeypatch.setattr(metadata, "version", missing)
    with pytest.raises(TextModelUnavailable, match=r"pip install sentence-transformers"):
        open_text_model("some/model")
    assert server.requests == []


def test_a_snapshot_has_neither_code_nor_pickles_and_is_fetched_once(server):
    wanted = {"modules.json", "model.safetensors", "1_Pooling/config.json"}
    server.files = {path: path.encode() for path in [*wanted, "pytorch_model.bin", "modeling.py", "onnx/config.json"]}
    folder = hub.fetch_snapshot("some/model", "main")
    assert {path.relative_to(folder).as_posix() for path in folder.rglob("*.*")} == wanted
    server.requests.clear()
    assert hub.fetch_snapshot("some/model", "main") == hub.fetch_snapshot("some/model", COMMIT) == folder
    assert server.requests == []


@pytest.fixture
def folder(tmp_path):
    """What the vetting reads of an ordinary model."""
    pooling = {"type": "sentence_transformers.models.Pooling", "path": "1_Pooling"}
    (tmp_path / "modules.json").write_text(json.dumps([TRANSFORMER, pooling]))
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "bert", "_attn_implementation": "sdpa"}))
    (tmp_path / "model.safetensors").touch()
    return tmp_path.resolve()


def test_an_ordinary_model_passes_the_vetting(folder):
    assert vetted_modules(folder) == [folder, folder / "1_Pooling"]


@pytest.mark.parametrize(
    ("filename", "content", "reason"),
    [
        ("modules.json", [TRANSFORMER | {"type": "custom.Transformer"}], "has the module"),
        ("modules.json", [TRANSFORMER | {"type": "sentence_transformers.models.Router"}], "has the module"),
        ("modules.json", [TRANSFORMER | {"path": ".."}], "outside its folder"),
        ("modules.json", [{"type": "sentence_transformers.models.Dense", "path": "2_Dense"}], "not in safetensors"),
        ("model.safetensors.index.json", {"weight_map": {"layer": "config.json"}}, "not in safetensors"),
        ("config.json", {"text_config": {"_attn_implementation": "some/kernel"}}, "sets _attn_implementation"),
        ("sentence_bert_config.json", {"model_args": {"allow_all_kernels": True}}, "sets model_args"),
        ("adapter_config.json", {"base_model_name_or_path": "some/model"}, "sets base_model_name_or_path"),
    ],
)
def test_a_model_that_could_run_code_is_refused(folder, filename, content, reason):
    (folder / filename).write_text(json.dumps(content))
    with pytest.raises(TextModelUnavailable, match=f"could run code: .*{reason}"):
        open_text_model(folder)
