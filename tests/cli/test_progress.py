import threading

import numba

from ssac.cli import _summary
from ssac.core.compiled import compilations


def test_long_work_is_named_on_standard_error(monkeypatch, capsys):
    said, say = threading.Event(), _summary.say
    monkeypatch.setattr(_summary, "QUIET_SECONDS", 0)
    monkeypatch.setattr(_summary, "say", lambda line: (say(line), "Learning" in line and said.set()))
    with _summary.progress() as step:
        step("Learning")
        assert said.wait(30)
    printed = capsys.readouterr()
    assert "Learning..." in printed.err
    assert not printed.out


def test_quick_work_shows_nothing(monkeypatch, capsys):
    monkeypatch.setattr(_summary, "QUIET_SECONDS", 600)
    with _summary.progress() as step:
        step("Learning")
    assert not capsys.readouterr().err


def test_compiling_is_noticed():
    seen = []

    def marker():
        pass

    @numba.extending.overload(marker)
    def called_by_the_compiler():
        seen.append(_summary._is_compiling())
        return marker

    numba.njit(lambda: marker())()
    assert seen
    assert all(seen)
    assert not _summary._is_compiling()
    assert compilations.running == 0
