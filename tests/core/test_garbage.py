import gc

import pytest

from ssac.core.garbage import collection_paused


@pytest.mark.parametrize("was_enabled", [True, False])
def test_the_collector_is_left_as_it_was_even_after_an_error(was_enabled):
    (gc.enable if was_enabled else gc.disable)()
    try:
        with pytest.raises(KeyError), collection_paused():
            assert not gc.isenabled()
            raise KeyError
        assert gc.isenabled() == was_enabled
    finally:
        gc.enable()
