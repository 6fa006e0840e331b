"""Sums up the tables in results/. The templates call these functions."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from scripts.bench._spelling import duration
from ssac.datasets import catalogue

ROOT = Path(__file__).parents[2]
PEERS = ["LogReg", "SelfTraining", "LabelSpreading", "KMeans", "Poisson"]
SLOW_PEERS = ["CoTraining", "Rasco", "TriTraining"]
METRICS = {"auc": "AUC", "balanced-accuracy": "Balanced accuracy", "brier": "Brier"}


def stored(name: str, **where: object) -> pd.DataFrame:
    """The rows of results/NAME.csv that have these values."""
    table = pd.read_csv(ROOT / "results" / f"{name}.csv")
    for column, value in where.items():
        table = table[table[column] == value].drop(columns=column)
    return table


def scores(folder: str, **where: object) -> pd.DataFrame:
    """One table of an experiment, data sets by methods."""
    table = stored(f"{folder}/{'all-tables' if where else 'table'}", **where)
    return table.set_index("dataset").drop(index="Average", errors="ignore")


def by_row(rows: Mapping[str, object]) -> pd.DataFrame:
    return pd.DataFrame(list(map(dict, rows.values())), list(rows))


def against_peers(table: pd.DataFrame) -> dict[str, float | str]:
    means = table.mean()
    best = means.filter(PEERS + SLOW_PEERS).idxmax()
    return {"ssac": means.FewLabel, "Best peer": means[best], "Which": best, "Every label": means.AllLabels}


def five_labels() -> pd.DataFrame:
    five, held_out = (scores(f"ssac/few-labels-{name}", metric="auc") for name in ("five", "held-out"))
    families = {"text-pairs": "text pairs of the thesis", "extra-pairs": "other text pairs"}
    families |= {"microarray": "gene sets", "uci": "UCI tables", "reviews": "systematic reviews"}
    tables = {"tuning tasks": five} | {name: five.loc[catalogue.expand([key])] for key, name in families.items()}
    tables |= {"further tasks": held_out, "of those, with many classes": held_out.loc[["COIL-20", "soybean"]]}
    return by_row({f"{len(table)} {name}": against_peers(table) for name, table in tables.items()})


def more_labels() -> pd.DataFrame:
    return by_row({n: against_peers(scores("ssac/few-labels", metric="auc", labels=n)) for n in (3, 10, 50)})


def ablations() -> pd.DataFrame:
    names = {"FewLabel": "By correlation (ssac)", "RandomClusters": "At random", "NoClusters": "None, and no graph"}
    names |= {"Components": "Principal components"}
    means = {title: scores("ssac/few-labels-five", metric=key).mean() for key, title in METRICS.items()}
    return pd.DataFrame(means).loc[list(names)].rename(names)


def text(folder: str, **where: object) -> pd.DataFrame:
    return scores(f"text/text-{folder}", metric="balanced-accuracy", **where)


def english(datasets: list[str] | slice = slice(None)) -> pd.DataFrame:
    """Methods by the number of labels."""
    names = {"FewLabel": "ssac", "FewLabelNames": "ssac with class names", "FewLabelWords": "ssac with no text model"}
    names |= {"NearestName": "Nearest class name", "LogReg": "Logistic regression", "Poisson": "Poisson learning"}
    tables = {"No labels": text("names")} | {f"{n} per class": text("few-labels", labels=n) for n in (2, 8)}
    means = pd.DataFrame({title: table.loc[datasets].mean() for title, table in tables.items()})
    return means.loc[list(names)].rename(names)


def languages() -> pd.DataFrame:
    names = {"FewLabel": "ssac", "FewLabelMultilingual": "ssac, multilingual model", "CharTfidf": "Character TF-IDF"}
    sets = {"gnad10k_de": "German news", "amazon_counterfactual_ja": "Japanese reviews"}
    rows = {f"{title}, {n}": text("languages", labels=n).loc[key] for key, title in sets.items() for n in (2, 8)}
    return by_row(rows).rename(columns=names)


def with_totals(table: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """The parts of a trust study: each setting, then all, then the tables that set no constant."""
    parts = {setting.capitalize(): part for setting, part in table.groupby("setting", sort=False)}
    return parts | {"All": table, "Held-out tables": table[~table["tuned on"]]}


def confidence() -> pd.DataFrame:
    def row(means: pd.Series) -> dict[str, float | str]:
        return {
            "Rows at 0.9 or more": means.sure,
            "Right among them": means["sure and right"] / means.sure,
            "The same in 0.1.0": means["earlier sure and right"] / means["earlier sure"],
            "Brier": f"{means.brier:.3f}",
            "Brier in 0.1.0": f"{means['earlier brier']:.3f}",
        }

    parts = with_totals(stored("trust/answers"))
    return by_row({name: row(part.mean(numeric_only=True)) for name, part in parts.items()})


def audits() -> pd.DataFrame:
    names = {"accuracy covered": "Accuracy", "majority covered": "Majority class", "recall covered": "Recall"}
    names |= {"share covered": "Class share", "cut-offs kept": "Every cut-off"}
    parts = with_totals(stored("trust/audits"))
    rows = {name: parts[name][list(names)].mean() for name in ("All", "Held-out tables", "Half the classes")}
    return by_row(rows).rename(columns=names)


def suspects() -> pd.DataFrame:
    means = stored("trust/suspects").groupby("setting", sort=False).mean(numeric_only=True).rename(str.capitalize)
    rows = {"ssac's flags": means.flagged.map("{:.2f}".format), "ssac finds": means.found}
    rows |= {"cleanlab, with as many flags": means["cleanlab as many"]}
    rows |= {"cleanlab's flags": means["cleanlab flagged"].map("{:.2f}".format)}
    return pd.DataFrame(
        rows | {"cleanlab finds": means["cleanlab found"], "ssac, with as many": means["found in as many"]}
    )


def novel_rows() -> pd.DataFrame:
    names = {"found": "Unseen classes' rows found", "false": "Other rows flagged"}
    names |= {"distance as many": "Peer, with as many flags", "distance at 5%": "Peer, at 5% false flags"}
    half, suggested = (stored("trust/answers", setting=name) for name in ("half the classes", "suggested"))
    parts = {"Half the classes": half, "The same, held-out tables": half[~half["tuned on"]]}
    parts |= {"Suggested, where a class was missed": suggested}
    return by_row({name: part[list(names)].mean() for name, part in parts.items()}).rename(columns=names)


def screening() -> pd.DataFrame:
    ranking, stopping = stored("screening/ranking"), stored("screening/stopping")

    def row(where: str) -> dict[str, float | str]:
        wss, stops = ranking.query(where).groupby("method").wss95.mean(), stopping.query(where).groupby("method")
        saved, ours = stops.work_saved.mean(), stops.get_group("ssac")
        row = {"Reviews": str(len(ours)), "WSS@95": wss["ssac"], "ASReview's WSS@95": wss["ASReview"]}
        return row | {"Unread at the stop": saved["ssac"], "In ASReview's order": saved["ASReview"]}

    rows = {}
    for stage, title in ("abstract", "Abstracts"), ("article", "Full texts"):
        rows[title] = row(f"stage == {stage!r}")
        rows[f"{title}, held out"] = row(f"stage == {stage!r} and set == 'held out'")
    return by_row(rows)


def imputers() -> pd.DataFrame:
    tables = {
        "10 UCI sets, 30 rows, 5 gaps in 10 of them": scores("ssac/imputers-thesis", metric="error", unlabeled=0),
        "The same, with up to 500 more rows": scores("ssac/imputers-thesis", metric="error", unlabeled=500),
        "The whole sets, 10% of cells": scores("ssac/imputers-random"),
        "Mixed tables, 10% of cells: numbers": scores("ssac/imputers-mixed", metric="error"),
        "The same: share of wrong levels": scores("ssac/imputers-mixed", metric="wrong"),
    }
    names = {"ClusterImputer": "ssac", "KNNImputer": "KNNImputer", "IterativeImputer": "IterativeImputer"}
    names |= {"GCA": "Mean or mode"}
    return by_row({title: table[list(names)].mean() for title, table in tables.items()}).rename(columns=names)


def coverage() -> pd.DataFrame:
    names = {
        "paired_coverage": "ssac's coverage",
        "mice_coverage": "mice's",
        "complete_coverage": "No gaps (more samples)",
    }
    names |= {"width_ratio": "Width, as a share of mice's"}
    rows = {"all": "All", "held out": "Held-out tables", "dependent": "Gaps that depend on another column"}
    table = stored("draws/coverage").set_index("group").loc[[*rows, "Spamb"], list(names)]
    return table.rename(rows | {"Spamb": "Spambase"}).rename(columns=names)


def modules() -> pd.DataFrame:
    planted = stored("modules/planted").rename(columns={"ssac_ari": "ssac", "wgcna_ari": "wgcna"})
    halves = stored("modules/halves").pivot_table("ari", "dataset", "method")
    parts = {"planted": planted, "of those, counts in 40 rows": planted.query("kind == 'counts' and rows == 40")}
    parts |= {"real gene sets": halves}
    means = {f"{len(part)} {name}": part[["ssac", "wgcna"]].mean() for name, part in parts.items()}
    return by_row(means).rename(columns={"wgcna": "WGCNA"})


def groups() -> pd.DataFrame:
    names = {"accuracy": "ssac group", "k-means": "Seeded k-means", "label": "ssac label"}
    held_out = stored("groups/seeds").query("not `tuned on`")
    return held_out.groupby("setting", sort=False)[list(names)].mean().rename(columns=names)


def thesis_pairs() -> dict[str, float]:
    """The thesis's method on its fbis and ohscal pairs: mean AUC as printed, and under each protocol."""
    pairs = catalogue.expand(["text-pairs"])
    printed = pd.read_csv(ROOT / "data/published/table-4.2.csv", index_col=0).Ours[pairs].mean()
    measured = {name: scores("benchmark", protocol=name).Ours[pairs].mean() for name in ("strict", "published")}
    return {"printed": printed} | measured


def thesis_wins(protocol: str) -> str:
    claims = pd.concat(map(pd.read_csv, ROOT.glob("results/*/verdicts.csv")))
    claims = claims.query("claims == 'Ours beats its competitors' and source == 'the thesis' and n > 0")
    verdicts = claims.verdict[claims.setting == protocol]
    return f"{sum(verdicts == 'supported')} of {len(verdicts)}"


def speeds(rows: Mapping[str, tuple[str, str]]) -> pd.DataFrame:
    """Each of `rows` gives a title to a job and an input of results/speed/races.csv."""
    found = stored("speed/races").set_index(["job", "input"]).loc[list(rows.values())]
    cells = {
        "ssac": found.seconds.map(duration),
        "Peak MB": found.peak_mb.map("{:,.0f}".format),
        "Peer": found.peer,
        "Its time": found.peer_seconds.map(duration),
        "Ratio": found.ratio.map(
            lambda ratio: f"{ratio:,.0f}" if ratio >= 10 else f"{ratio:.{1 if ratio >= 0.95 else 2}f}"
        ),
    }
    return pd.DataFrame(cells).set_axis(list(rows))


def seconds_of(job: str, input: str) -> float:
    return stored("speed/races", job=job, input=input).seconds.item()


def steep_growths() -> pd.DataFrame:
    """The jobs of which ten times the input costs over 15 times the time or memory."""
    return stored("speed/growths").query("time_ratio > 15 or memory_ratio > 15")
