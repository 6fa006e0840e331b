"""Spells a time, for the benchmark and for the page that quotes it."""


def duration(time: float) -> str:
    return f"{time:.3g} s" if time >= 1 else f"{time * 1000:.3g} ms"
