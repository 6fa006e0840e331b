"""Finds the researcher's code behind a fit, by following imports: for the cache key, and to send to a cluster."""

import ast
import hashlib
import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from importlib import invalidate_caches, metadata
from importlib.util import find_spec
from pathlib import Path

from ssac.core.errors import SsacError
from ssac.core.versions import code_digest, kernel_settings

_DISTRIBUTIONS = {"sklearn": "scikit-learn", "yaml": "pyyaml"}
_COMPUTED_IMPORT = re.compile(rb"\b(import_module|__import__|spec_from_file_location)\(")
_FILE_READ = re.compile(rb"\b(open|load|loadtxt|loadmat|genfromtxt|fromfile|read_\w+)\(")


@dataclass
class Code:
    """The researcher's source files by their path below the import root, and the versions of the packages used."""

    sources: dict[str, bytes] = field(default_factory=dict)
    versions: dict[str, str] = field(default_factory=dict)

    @property
    def digest(self) -> str:
        """Covers ssac itself too, and any choice of the processor's instructions."""
        files = sorted((name, hashlib.sha256(source).hexdigest()) for name, source in self.sources.items())
        parts = code_digest(), kernel_settings(), files, sorted(self.versions.items())
        return hashlib.sha256(repr(parts).encode()).hexdigest()

    @property
    def file_readers(self) -> list[str]:
        """The sources that seem to read other files, which the digest does not cover."""
        return [name for name, source in self.sources.items() if _FILE_READ.search(source)]


class ImportScanner:
    """Reads each file once, so that a run keeps to one view of the code."""

    def __init__(self) -> None:
        self._root, self._files, self._read = cache(_root), cache(_files), cache(_read)

    def code(self, names: Iterable[str]) -> Code:
        """What these modules or import paths reach. Of a module of ssac's, only the packages that it imports."""
        code, seen, waiting = Code(), set(), list(names)
        while waiting:
            name = waiting.pop().replace(":", ".")
            top = name.partition(".")[0]
            if name in seen or top in sys.stdlib_module_names:
                continue
            seen.add(name)
            root = self._root(top)
            if root is None or (top != "ssac" and {"site-packages", "dist-packages"} & set(root.parts)):
                code.versions |= _versions(top)
                continue
            for path in self._files(root, name):
                source, imports = self._read(path, root)
                if top == "ssac":
                    waiting += [other for other in imports if other.partition(".")[0] != "ssac"]
                    continue
                code.sources[path.relative_to(root.parent).as_posix()] = source
                waiting += imports
                if _COMPUTED_IMPORT.search(source):
                    waiting += _modules_near(root)
        return code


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
    for part in name.split(".")[1:]:
        folder = folder / part
        files += [folder / "__init__.py", folder.with_name(f"{part}.py")]
    return [path for path in files if path.is_file()]


def _modules_near(root: Path) -> list[str]:
    """What an import by a computed name may mean: any module of this package, or of a package beside it."""
    packages = {path.parent for path in root.parent.glob("*/__init__.py")} | {root}
    paths = [*root.parent.glob("*.py"), *(path for package in packages for path in package.rglob("*.py"))]
    return [".".join(path.relative_to(root.parent).with_suffix("").parts) for path in paths]


def _read(path: Path, root: Path) -> tuple[bytes, list[str]]:
    """A file's source, and the names that it imports."""
    source = path.read_bytes()
    try:
        statements = ast.parse(source).body
    except (SyntaxError, ValueError):  # A compiled module, or one that no import could load.
        statements = []
    return source, list(_imports(statements, path.relative_to(root.parent).parent.parts))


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
