"""The bundled experiments, end to end."""

import hashlib
import json
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import numpy as np
import pytest
import yaml

from ssac.datasets.catalogue import entries
from ssac.experiments.config import bundled_configs
from ssac.thesis.published import printed_table

pytestmark = pytest.mark.usefixtures("no_plots")


def bundled(name, **changes):
    return yaml.safe_load(bundled_configs()[name].read_text()) | changes


def test_the_demo_needs_no_data(lab):
    lab.run(**bundled("demo", repeats=1, folds=2))
    means = lab.table(folder="out/demo").mean()
    assert len(means) == 8 and means.idxmax() == "Ideal" and means.min() > 0.75


def test_the_published_protocol_comes_near_table_4_2(lab, real_data):
    rows = ["fbis(111,142)", "fbis(111,189)", "fbis(142,189)"]
    methods = ["Simple", "Self", "Ours", "Ideal"]
    lab.run("--data-dir", real_data, **bundled("benchmark", datasets=rows, methods=methods, repeats=2, families={}))
    gaps = lab.table(folder="out/benchmark").mean() - printed_table("4.2").loc[rows, methods].mean()
    assert gaps.abs().max() < 0.02


@pytest.fixture
def openml(lab, monkeypatch):
    """A loopback server with one generated GEMLeR file of the real layout and size."""
    entry = entries()["AP_Endometrium_Uterus"]
    tissues = np.repeat(list(entry.classes), list(entry.classes.values()))
    values = np.random.default_rng(0).integers(100, 999, (len(tissues), 10_935))
    values[tissues == "Uterus", :60] += 2_000
    header = "".join(f"@attribute {name} numeric\n" for name in ["ID_REF", *(f"{j}_at" for j in range(10_935))])
    body = "".join(f"{i},{str(row)[1:-1].replace(' ', '')},{tissues[i]}\n" for i, row in enumerate(values.tolist()))
    content = f"@relation GEMLeR\n{header}@attribute Tissue {{{','.join(entry.classes)}}}\n@data\n{body}".encode()
    (api := Path("site/api/v1/json/data")).mkdir(parents=True)
    Path("site/set.arff").write_bytes(content)
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory="site")) as server:
        url = f"http://127.0.0.1:{server.server_port}"
        description = {"url": f"{url}/set.arff", "md5_checksum": hashlib.md5(content).hexdigest()}
        (api / str(entry.files[0].openml)).write_text(json.dumps({"data_set_description": description}))
        monkeypatch.setenv("SSAC_MIRROR", url)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield
        server.shutdown()


def test_gemler_runs_from_its_download_under_its_printed_name(lab, openml):
    result = lab.ssac("run", lab.config(**bundled("table-A.2", repeats=1)), "--jobs", 1)
    assert result.exit_code == 0, result.output
    table = lab.table(folder="out/table-A.2")
    assert list(table.index) == ["AP_Endomet_Uterus"] and table.min(axis=None) > 0.9
    page = lab.files("out/table-A.2")["report.html"].decode()
    assert "printed in table A.2" in page and "OVA_Breast" in page and "answered 404" in page
