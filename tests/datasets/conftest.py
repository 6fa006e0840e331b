import pytest

from ssac.core.errors import SsacError
from ssac.datasets.tables import column_kinds, read_table


@pytest.fixture
def saved(tmp_path):
    def save(content, name="table.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.fixture
def meaning():
    """What a learner gets from a file: each column's kind and values."""

    def values(table, j, kind):
        if kind == "numeric":
            numbers = table.numbers([j])
            numbers = numbers.toarray() if hasattr(numbers, "toarray") else numbers
            return [None if value != value else value for value in numbers.ravel().tolist()]
        if kind == "nominal":
            codes, levels = table.codes(j)
            return [levels[code] if code >= 0 else None for code in codes]
        return table.text(j).tolist()

    def read(path, **options):
        table = read_table(path, **options)
        return {table.names[j]: (kind, values(table, j, kind)) for j, kind in enumerate(column_kinds(table))}

    return read


@pytest.fixture
def refusal(meaning):
    """The message that a file gets, which must be one line that names it."""

    def read(path, **options):
        with pytest.raises(SsacError) as caught:
            meaning(path, **options)
        message = str(caught.value)
        assert message.startswith(str(path))
        assert "\n" not in message
        return message

    return read


@pytest.fixture
def cells_of():
    """Each column of a file, as it is spelt."""

    def read(path, **options):
        table = read_table(path, **options)
        return {name: table.spelt(j).to_pylist() for j, name in enumerate(table.names)}

    return read


@pytest.fixture
def trial_only_for_refusals(request, monkeypatch):
    """A second process for each sound file would take most of the tests' time. The commands' tests start it."""
    if "refusal" not in request.fixturenames:
        for reader in ("genes.hdf5", "labelled.reader"):
            monkeypatch.setattr(f"ssac.datasets.tables.{reader}.try_apart", lambda *_: None)
