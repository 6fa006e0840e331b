"""Tables 5.12 and 5.13 of the thesis, worked out from equations 5.4 to 5.8: how many models each approach needs."""

from collections import defaultdict
from math import comb

import pandas as pd

from ssac.core.files import bundled
from ssac.reports.result import Claim, Exhibit
from ssac.thesis.published import THESIS

FAMILY = "Views need fewer models"
_CAPTIONS = {"5.12": "for chosen sizes", "5.13": "for the sizes of UCI data sets"}
_SIZES = ["n", "m", "x", "k"]
_COUNTS = ["2^n", "C(n,m)", "2^m", "sum C(n,x)", "sum 2^x"]


def counts(n: int, m: int, x: int, k: int) -> list[int]:
    """For `n` attributes, of which `m` are selected and dealt to `k` views of `x` each."""
    return [2**n, comb(n, m), 2**m, k * comb(n, x), k * 2**x]


def table(number: str) -> pd.DataFrame:
    """The counts for each printed row, and the printed cells that are not those counts."""
    printed = _printed(number)
    sizes = printed[_SIZES].astype(int)
    exact = pd.DataFrame([counts(*row) for row in sizes.to_numpy().tolist()], printed.index, _COUNTS)
    wrong = [
        "; ".join(
            f"{name} = {printed.at[case, name]}" for name in _COUNTS if not _agrees(printed.at[case, name], row[name])
        )
        for case, row in exact.iterrows()
    ]
    return pd.concat([sizes, exact], axis=1).assign(**{"printed otherwise": wrong})


def exhibits() -> list[Exhibit]:
    return [
        Exhibit(
            f"table-{number}",
            f"Table {number}: the possible reduced-feature models {caption}. "
            "Of n attributes, m are selected and dealt to k views of x each.",
            table(number),
        )
        for number, caption in _CAPTIONS.items()
    ]


def claims() -> list[Claim]:
    rows = pd.concat([table(number) for number in _CAPTIONS])
    found = []
    for words, views, single in (("without", "sum 2^x", "2^m"), ("with", "sum C(n,x)", "C(n,m)")):
        ratios = rows[single] / rows[views]
        evidence = (
            f"{ratios.min():,.1f} to {ratios.max():,.0f} times fewer over the {len(rows)} rows of tables 5.12 and 5.13."
        )
        found.append(
            Claim(
                f"Views need fewer models than one selection, {words} stand-ins",
                "supported" if ratios.min() > 1 else "contradicted",
                evidence,
                family=FAMILY,
                method="These are exact counts, and need no test.",
                source=THESIS,
            )
        )
    return found


def notes() -> list[str]:
    """Each printed cell that disagrees, grouped by the slip that would give it."""
    found = []
    for number in _CAPTIONS:
        printed, cells = _printed(number), defaultdict(list)
        for case, (n, m, x, k) in zip(printed.index, printed[_SIZES].astype(int).to_numpy().tolist(), strict=True):
            for name, exact, otherwise in zip(_COUNTS, counts(n, m, x, k), counts(n, m, x, m // x), strict=True):
                slips = {"equal to C(n,x) + k 2^x": comb(n, x) + k * 2**x, "as if for m / x views": otherwise}
                if not _agrees(printed.at[case, name], exact):
                    slip = next((words for words, value in slips.items() if _agrees(printed.at[case, name], value)), "")
                    cells[name, slip].append(case)
        found += [
            f"Table {number}: the printed {name} does not follow from the equations for {', '.join(cases)}"
            + (f"; it is {slip}." if slip else ".")
            for (name, slip), cases in cells.items()
        ]
    return found


def _printed(number: str) -> pd.DataFrame:
    return pd.read_csv(bundled("data") / "published" / f"counts-{number}.csv", index_col="case", dtype=str)


def _agrees(printed: str, exact: int) -> bool:
    """A figure such as 4e+13 may be rounded or cut short; any other must be exact."""
    if "e" not in printed:
        return int(printed) == exact
    unit = 10 ** int(printed.partition("e")[2])
    return -unit / 2 <= exact - float(printed) < unit
