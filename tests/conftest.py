import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def real_data():
    """The folder of benchmark data that SSAC_DATA names."""
    if not os.environ.get("SSAC_DATA"):
        pytest.skip("needs the benchmark data: set SSAC_DATA to its folder")
    return Path(os.environ["SSAC_DATA"]).resolve()


@pytest.fixture(scope="session", autouse=True)
def _scratch_cache(tmp_path_factory):
    """Keep tests out of the user's own cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SSAC_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield
