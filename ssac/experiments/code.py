"""Finds the code behind a fit, by following imports: for the cache key, and to send to a cluster."""

import ast
import hashlib
import platform
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from importlib import invalidate_caches, metadata
from importlib.util import find_spec
from pathlib import Path

from ssac.core.errors import SsacError

LIBRARIES = ("numba", "numpy", "pandas", "scikit-learn", "scipy")
# Every fit depends on these, though no task imports them.
ALWAYS = ("ssac.experiments.work", "ssac.datasets.store")
_PRESENTATION = ("ssac.reports", "ssac.cli", "ssac.workflows")
_DISTRIBUTIONS = {"sklearn": "scikit-learn", "arff": "liac-arff", "yaml": "pyyaml"}


@dataclass
class Code:
    """Source files by their path below the import root, and the versions of installed packages."""

    sources: dict[str, bytes] = field(default_factory=dict)
    versions: dict[str, str] = field(default_factory=dict)

    @property
    def digest(self) -> str:
        files = {name: hashlib.sha256(source).hexdigest() for name, source in self.sources.items()}
        return hashlib.sha256(repr((sorted(files.items()), sorted(self.versions.items()))).encode()).hexdigest()

    @property
    def own_sources(self) -> dict[str, bytes]:
        """The researcher's modules."""
        return {name: source for name, source in self.sources.items() if not name.startswith("ssac/")}


class Finder:
    """Reads each file once, so that a run keeps to one view of the code."""

    def __init__(self) -> None:
        self._read: dict[Path, tuple[str, bytes, list[str]]] = {}
        self._root, self._files = cache(_root), cache(_files)

    def code(self, names: Iterable[str]) -> Code:
        """What these modules or import paths reach. Importing by a computed name escapes it."""
        code, seen, waiting = Code(versions=dict(base_versions())), set(), [*ALWAYS, *names]
        while waiting:
            name = waiting.pop().replace(":", ".")
            top = name.partition(".")[0]
            if name in seen or name.startswith(_PRESENTATION) or top in sys.stdlib_module_names:
                continue
            seen.add(name)
            root = self._root(top)
            if root is None or (top != "ssac" and {"site-packages", "dist-packages"} & set(root.parts)):
                code.versions |= _versions(top)
                continue
            for path in self._files(root, name):
                relative, source, imports = self._source(path, root)
                code.sources[relative] = source
                waiting += imports
        return code

    def _source(self, path: Path, root: Path) -> tuple[str, bytes, list[str]]:
        if path not in self._read:
            relative, source = path.relative_to(root.parent), path.read_bytes()
            try:
                statements = ast.parse(source).body
            except (SyntaxError, ValueError):  # A compiled module, or one that no import could load.
                statements = []
            self._read[path] = relative.as_posix(), source, list(_imports(statements, relative.parent.parts))
        return self._read[path]


@cache
def base_versions() -> dict[str, str]:
    return {"python": platform.python_version()} | {name: metadata.version(name) for name in LIBRARIES}


def allow_imports_from(folder: Path) -> None:
    """Let a config name modules beside it, or in the working folder. Installed packages come first."""
    sys.path += [entry for entry in map(str, dict.fromkeys([folder.resolve(), Path.cwd()])) if entry not in sys.path]
    invalidate_caches()


def refuse_hidden_modules(paths: Iterable[str], folder: Path) -> None:
    """A module beside the config must not lose, unnoticed, to another of its name."""
    for top in {path.replace(":", ".").partition(".")[0] for path in paths} - {"ssac"}:
        beside = (folder / f"{top}.py").is_file() or (folder / top / "__init__.py").is_file()
        if beside and (root := _root(top)) and root.parent.resolve() != folder.resolve():
            raise SsacError(f"the module {top} beside this config is hidden by {root}. Rename it.")


def _root(top: str) -> Path | None:
    """The file or folder of a top-level module."""
    try:
        spec = find_spec(top)
    except (ImportError, ValueError):
        return None
    if spec and spec.submodule_search_locations:
        return Path(next(iter(spec.submodule_search_locations)))
    return Path(spec.origin) if spec and spec.has_location and spec.origin else None


def _files(root: Path, name: str) -> list[Path]:
    """The files that importing `name` runs. Its last part may be a class or a function."""
    if root.is_file():
        return [root]
    files, folder = [root / "__init__.py"], root
    parts = name.split(".")[1:]
    for part in parts:
        folder = folder / part
        files += [folder / "__init__.py", folder.with_name(f"{part}.py")]
    files = [path for path in files if path.is_file()]
    if root.name == "ssac" and len(files) == 1:
        # The top level loads its names on demand, so any algorithm may be meant.
        skipped = {"experiments", "reports", "cli", "workflows"}
        return files + [
            path for path in sorted(root.glob("*/**/*.py")) if path.relative_to(root).parts[0] not in skipped
        ]
    return files


def _imports(statements: list[ast.stmt], package: tuple[str, ...]) -> Iterator[str]:
    for node in statements:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            parents = package[: len(package) - node.level + 1] if node.level else ()
            module = ".".join([*parents, *filter(None, [node.module])])
            yield from (f"{module}.{alias.name}" for alias in node.names)
        for block in ("body", "orelse", "finalbody", "handlers", "cases"):
            yield from _imports(getattr(node, block, []), package)


@cache
def _versions(top: str) -> dict[str, str]:
    try:
        name = _DISTRIBUTIONS.get(top, top)
        return {name: metadata.version(name)}
    except (metadata.PackageNotFoundError, ValueError):
        names = _distributions().get(top, []) if _root(top) else []
        return {name: metadata.version(name) for name in names}


_distributions = cache(metadata.packages_distributions)
