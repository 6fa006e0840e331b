"""Turns a YAML file into an experiment, and finds every mistake in it before any work."""

import pkgutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from itertools import product
from math import prod
from pathlib import Path
from typing import Annotated, Any, TypeVar, get_origin

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from ssac.core.errors import SsacError, did_you_mean
from ssac.core.files import bundled
from ssac.datasets import catalogue
from ssac.experiments import code, tasks
from ssac.experiments.data import Data, rejoined
from ssac.experiments.method import Method, short_name
from ssac.experiments.scorers import Scorer, is_path, scorer_names
from ssac.experiments.sweeps import MAX_VARIANTS, ParameterSweep
from ssac.experiments.task import Settings, Task
from ssac.experiments.yaml_file import YamlFile, read_yaml

# A run lists all its fits in memory first, so a slip in a sweep is refused before that.
MAX_POINTS = 1_000
MAX_FITS = 2_000_000
Model = TypeVar("Model", bound=BaseModel)
Place = Sequence[str | int]
Margin = Annotated[float, Field(gt=0, allow_inf_nan=False)]


class Common(BaseModel):
    """The keys of every task."""

    model_config = ConfigDict(extra="forbid", strict=True)

    name: str
    title: str = ""
    task: str = "classification"
    datasets: list[Any] = Field(min_length=1)
    methods: list[Any] = Field(min_length=1)
    metrics: list[Any] = []
    repeats: int = Field(10, ge=1)
    seed: int = 0
    compare_with: str | None = None
    families: dict[str, list[Any]] = {}
    control: list[str] = []
    margin: Margin | dict[str, Margin] | None = None
    notes: list[str] = []
    reproduce: bool = True

    @field_validator("datasets", "methods", "metrics", "control", "notes", mode="before")
    @classmethod
    def _one_is_a_list(cls, value: Any) -> Any:
        return [value] if isinstance(value, str) else value

    @field_validator("name")
    @classmethod
    def _names_a_folder(cls, name: str) -> str:
        if not (name[:1].isalnum() and len(name) <= 60 and all(c.isalnum() or c in "-_. " for c in name)):
            raise ValueError("it names the result folder: use up to 60 letters, digits, spaces and - _ .")
        return name


@dataclass(frozen=True)
class Experiment:
    """A checked config, with its groups and sweeps written out."""

    common: Common
    task: type[Task]
    datasets: list[Data]
    methods: list[Method]
    # One for each point of the sweep; the first gives table.csv.
    settings: list[Settings]
    families: dict[str, list[str]]
    # The config as YAML would hold it, with every default filled in.
    resolved: dict[str, Any]
    # The keys that vary among the settings.
    swept: list[str]
    metrics: list[str]
    # Those of the metrics that are not the task's own.
    scorers: tuple[Scorer, ...]
    # For each method that a sweep of `params` made: the name that the config gave, and the swept values.
    variants: dict[str, tuple[str, dict[str, Any]]]
    # How the config was read, where that could surprise.
    remarks: list[str]
    controls: list[str]
    # By metric.
    margins: dict[str, float]

    @property
    def name(self) -> str:
        return self.common.name

    @property
    def points(self) -> list[dict[str, Any]]:
        """Each of `settings`, cut down to the keys that vary."""
        dumps = [settings.model_dump() for settings in self.settings]
        return [{key: dump[key] for key in self.swept} for dump in dumps]

    @property
    def n_fits(self) -> int:
        splits = self.common.repeats * sum(settings.n_folds for settings in self.settings)
        return splits * len(self.datasets) * len(self.methods)


def bundled_configs() -> dict[str, Path]:
    return {path.stem: path for path in sorted(bundled("configs").glob("*.yaml"))}


def load_config(name: str | Path, printed_tables: list[str] | None = None) -> Experiment:
    """Load a file, or the bundled config of that name. `compare_with` must be among `printed_tables`, if given."""
    file = read_yaml(_locate(name))
    given = {"name": file.path.stem} | file.content
    given.pop("record", None)  # A result folder's config.yaml can be run again.
    if "sweep" in given:
        remedy = "List a method's values under its `params`, as in params: {C: [1, 10]}, or a setting's under its key."
        raise file.error(["sweep"], f"there is no key 'sweep'. {remedy}")
    with _at(file, ["task"]):
        task = _task(given.get("task", "classification"))
    keys = task.settings_model.model_fields
    common = _validate(Common, {k: v for k, v in given.items() if k not in keys}, file, others=list(keys))
    code.allow_imports_from(file.path.parent)
    datasets, (sweeps, methods, variants) = _datasets(common, file), _methods(task, common, file)
    settings, sweep = _sweep(task, {k: v for k, v in given.items() if k in keys}, file)
    if common.compare_with is not None and printed_tables is not None:
        with _at(file, ["compare_with"]):
            _one_of(common.compare_with, printed_tables, "printed table")
    resolved = common.model_dump() | sweep
    resolved["datasets"] = [data.as_entry() for data in datasets]
    resolved["methods"] = [entry.method.model_dump(exclude_defaults=True) for entry in sweeps]
    resolved["metrics"], metrics, scorers = _metrics(task, common, file)
    dumps = [point.model_dump() for point in settings]
    experiment = Experiment(
        common,
        task,
        datasets,
        methods,
        settings,
        _families(common, datasets, file),
        resolved,
        swept=[key for key, first in dumps[0].items() if any(dump[key] != first for dump in dumps)],
        metrics=metrics,
        scorers=scorers,
        variants=variants,
        remarks=list(dict.fromkeys(note for entry in sweeps for note in entry.notes)),
        controls=_controls(common, methods, variants, file),
        margins=_margins(common, metrics, file),
    )
    if experiment.n_fits > MAX_FITS:
        raise file.error([], f"this asks for over {MAX_FITS:,} fits. Lower `repeats`, or split the config.")
    return experiment


def _locate(name: str | Path) -> Path:
    path, configs = Path(name), bundled_configs()
    if path.exists() and not path.is_dir():
        return path
    short = path.name.removesuffix(".yaml")
    if short in configs and path.parent in (Path(), Path("configs")):
        return configs[short]
    raise SsacError(f"{name} is neither a file nor a bundled config. {did_you_mean(short, configs)}")


def _task(name: Any) -> type[Task]:
    names = [module.name.replace("_", "-") for module in pkgutil.iter_modules(tasks.__path__)]
    _one_of(name, names, "task")
    return import_module(f"{tasks.__name__}.{name.replace('-', '_')}").TASK


def _datasets(common: Common, file: YamlFile) -> list[Data]:
    found: dict[str, Data] = {}
    for index, entry in rejoined(common.datasets):
        place: Place = ["datasets", index]
        own = _validate(Data, entry, file, place) if isinstance(entry, dict) else None
        with _at(file, place):
            for data in [own.located(file.path.parent)] if own else Data.from_catalogue(str(entry)):
                if found.setdefault(data.name, data) != data:
                    raise SsacError(f"two data sets are named {data.name!r}. Give one another `name`.")
    return list(found.values())


def _families(common: Common, datasets: list[Data], file: YamlFile) -> dict[str, list[str]]:
    names = [data.name for data in datasets]
    families: dict[str, list[str]] = {}
    for label, members in common.families.items():
        with _at(file, ["families", label]):
            listed = [str(member) for _, member in rejoined(members)]
            wanted = catalogue.expand(name for name in listed if name not in names)
            families[label] = [data.name for data in datasets if data.name in listed or data.dataset in wanted]
            if not families[label]:
                raise SsacError(f"no data set of the family {label!r} is under `datasets`.")
    return families


def _methods(
    task: type[Task], common: Common, file: YamlFile
) -> tuple[list[ParameterSweep], list[Method], dict[str, tuple[str, dict[str, Any]]]]:
    """The entries, the methods that they make, and what `Experiment.variants` holds."""
    sweeps, variants = [], {}
    found: dict[str, Method] = {}
    for index, entry in enumerate(common.methods):
        place: Place = ["methods", index]
        with _at(file, place):
            keys = _method_keys(task, entry)
        given = _validate(task.method_model, keys, file, place)
        sweeps.append(sweep := ParameterSweep(given))
        with _at(file, place):
            if not (given.builtin or given.estimator):
                raise SsacError(f"{given.name} needs an `estimator`: an import path or a built-in method.")
            for method, values in sweep.variants():
                if method.name in (*found, "dataset", "metric", *task.settings_model.model_fields):
                    remedy = "List each value once." if values else "Give this method another `name`."
                    raise SsacError(f"the name {method.name!r} is taken. {remedy}")
                if not (method.missing_packages() or entry in list(task.methods)):
                    method.check()
                    code.refuse_hidden_modules(method.import_paths(), file.path.parent)
                found[method.name] = method
                if values:
                    variants[method.name] = given.name, values
            if len(variants) > MAX_VARIANTS:
                raise SsacError(f"the lists under `params` make over {MAX_VARIANTS} methods in all. Split the config.")
    return sweeps, list(found.values()), variants


def _method_keys(task: type[Task], entry: Any) -> dict[str, Any]:
    """An entry's keys, laid over those of the built-in method that it names, if any."""
    keys: dict[str, Any] = dict(entry) if isinstance(entry, dict) else {"estimator": str(entry)}
    target = keys.get("estimator")
    if isinstance(target, str) and (target in task.methods or not is_path(target)):
        keys["builtin"] = keys.pop("estimator")
    elif isinstance(target, str):
        keys.setdefault("name", short_name(target))
    elif target is None and keys.get("name") in list(task.methods):
        keys.setdefault("builtin", keys["name"])
    if (builtin := keys.get("builtin")) is None:
        return keys
    _one_of(builtin, list(task.methods), "method", "Your own needs a full import path.")
    defaults = task.methods[builtin]
    if isinstance(keys.get("params"), dict):
        keys["params"] = {**defaults.get("params", {}), **keys["params"]}
    return {"name": builtin, **defaults, **keys}


def _sweep(task: type[Task], given: dict[str, Any], file: YamlFile) -> tuple[list[Settings], dict[str, Any]]:
    """Every combination of the listed values, with its companions; and the keys with defaults filled in."""
    fields = task.settings_model.model_fields
    lists = {
        key: value
        for key, value in given.items()
        if isinstance(value, list) and get_origin(fields[key].annotation) is not list
    }
    for key in (key for key, values in lists.items() if not values):
        raise file.error([key], f"{key}: the list is empty. Give a value.")
    if prod(map(len, lists.values())) > MAX_POINTS:
        raise file.error([], f"the lists make over {MAX_POINTS:,} combinations. Shorten them.")
    asked = [
        _validate(task.settings_model, given | dict(zip(lists, values, strict=True)), file)
        for values in product(*lists.values())
    ]
    companions = [companion for settings in asked for companion in settings.companions()]
    unique = {settings.model_dump_json(): settings for settings in asked + companions}
    return list(unique.values()), asked[0].model_dump(mode="json") | lists


def _metrics(task: type[Task], common: Common, file: YamlFile) -> tuple[list[Any], list[str], tuple[Scorer, ...]]:
    """The entries without repeats, their names, and the scorers among them."""
    entries: dict[str, Any] = {}
    scorers = []
    for index, entry in enumerate(common.metrics or [next(iter(task.metrics))]):
        place: Place = ["metrics", index]
        if entry in entries.values():
            continue
        if entry in list(task.metrics):
            if task.metrics[entry].timing and not common.name.endswith("-time"):
                raise file.error(place, f"{entry} differs from run to run, so `name` must end in -time.")
            entries[entry] = entry
            continue
        keys = entry if isinstance(entry, dict) else {"scorer": str(entry)}
        scorer = _validate(Scorer, {"name": short_name(str(keys.get("scorer"))) or "?"} | keys, file, place)
        with _at(file, place):
            if not is_path(scorer.scorer):
                own = [] if isinstance(entry, dict) else list(task.metrics)
                _one_of(scorer.scorer, own + scorer_names(task.gives_clusters), "metric")
            columns = ["dataset", "method", "repeat", "fold", *task.settings_model.model_fields]
            if scorer.name in (*entries, *task.metrics, *columns):
                raise SsacError(f"the name {scorer.name!r} is taken. Write {{scorer: {scorer.scorer}, name: OTHER}}.")
            scorers.append(scorer.checked(task.gives_clusters))
            code.refuse_hidden_modules(scorer.import_paths(), file.path.parent)
        entries[scorer.name] = entry
    return list(entries.values()), list(entries), tuple(scorers)


def _controls(common: Common, methods: list[Method], variants: dict[str, Any], file: YamlFile) -> list[str]:
    """The name of a sweep stands for all its methods."""
    entries = {method.name: variants.get(method.name, [method.name])[0] for method in methods}
    with _at(file, ["control"]):
        for name in common.control:
            _one_of(name, list(dict.fromkeys([*entries, *entries.values()])), "method")
        controls = [name for name, entry in entries.items() if name in common.control or entry in common.control]
        if len(controls) == len(methods):
            raise SsacError("control: leave at least one method to compare it with.")
    return controls


def _margins(common: Common, metrics: list[str], file: YamlFile) -> dict[str, float]:
    """Metrics differ in scale, so a bare number is for the first alone."""
    if not isinstance(common.margin, dict):
        return {metrics[0]: common.margin} if common.margin else {}
    with _at(file, ["margin"]):
        for name in common.margin:
            _one_of(name, metrics, "metric")
    return common.margin


def _one_of(name: Any, valid: list[str], kind: str, remedy: str = "") -> None:
    if name not in valid:
        raise SsacError(f"unknown {kind} {name!r}. {did_you_mean(str(name)[:100], valid)} {remedy}")


def _validate(
    model: type[Model], keys: dict[Any, Any], file: YamlFile, place: Place = (), others: Sequence[str] = ()
) -> Model:
    valid = [*model.model_fields, *others]
    for key in keys:
        with _at(file, [*place, str(key)]):
            _one_of(key, valid, "key")
    try:
        return model.model_validate(keys)
    except ValidationError as error:
        fault = error.errors()[0]
    key = f"{fault['loc'][0]}: " if fault["loc"] else ""
    if fault["type"] == "missing":
        message = "this key is required"
    elif fault["type"] == "value_error":
        message = str(fault["ctx"]["error"]).rstrip()
    else:
        message = f"{fault['msg'][0].lower()}{fault['msg'][1:]}, not {fault['input']!r:.80}"
    raise file.error([*place, *fault["loc"]], key + message + ("" if message[-1] in ".?" else "."))


@contextmanager
def _at(file: YamlFile, place: Place) -> Iterator[None]:
    """Add the file and the line to an error."""
    try:
        yield
    except SsacError as error:
        raise file.error(place, str(error)) from None
