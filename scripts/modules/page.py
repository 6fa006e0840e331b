"""The study's page, from its tables."""

import pandas as pd

TEXT = """\
# Attribute modules beside WGCNA

`make modules` writes this folder. ssac is `AttributeClusterer()` on the raw table. Scores are adjusted Rand indices
(ARI), with the attributes in no module as one class. The design was chosen on other seeds and splits than
these.

WGCNA follows its standard workflow: `pickSoftThreshold`, with its FAQ's power where none below 15 fits, then
`blockwiseModules` on an unsigned network with `mergeCutHeight = 0.25`. It gets counts divided by size factors and
logged. `minModuleSize` is one for every 200 columns, from 3 to 30, and 20 on the gene sets. Correlation is Pearson's,
its default; on tables with outliers it gets the better of that and `bicor`.

## Planted modules

Modules have 3 to 300 columns, and 25% to 90% of the columns are noise. Loadings run from 0.53 to 0.97, and a fifth
are negative. `counts` are negative binomial with library sizes. In `correlated` the factors correlate by 0.4 and each
column has its own unit. `outliers` has heavy tails, and one row in 30 five times as spread.
[planted.csv](planted.csv) has each table.

{by_kind}

{by_width}

ssac is behind on {behind} of {n_tables} tables. WGCNA reaches 0.9 on {reached}, and ssac does on {matched} of those.

## Pure noise

The same shapes and kinds with no module ([noise.csv](noise.csv)). {clean} of {n_noise} tables get no module. In the
worst, {worst:.1%} of the attributes are in none.

## Two halves of the samples

Each half of a real set is clustered by itself, on the 2,000 most variable genes (pbmc has 765), with intensities
logged. Agreement can be had by putting every gene in one module or in none, so the other columns show how each method
divides them: the number of modules, the share of genes in any, and the share in the largest. [halves.csv](halves.csv)
has each of the {n_splits} splits that a row averages.

{halves}

With all genes, ssac gets the published values and WGCNA their logs ([whole.csv](whole.csv)).

{whole}
"""


def markdown(frame: pd.DataFrame) -> str:
    rows = [[frame.index.name, *frame], ["---"] * (frame.shape[1] + 1), *frame.astype(str).itertuples()]
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in rows)


def stability(halves: pd.DataFrame) -> str:
    both = pd.concat([halves, halves.assign(dataset="mean")])
    agreement = both.pivot_table(["ari", "modules", "assigned", "largest"], "dataset", "method", sort=False)
    formats = {"ari": "{:.3f}", "modules": "{:.0f}", "assigned": "{:.0%}", "largest": "{:.0%}"}
    columns = {
        f"{figure.replace('ari', 'ARI')}, {method.replace('wgcna', 'WGCNA')}": values.map(formats[figure].format)
        for (figure, method), values in agreement.items()
    }
    return markdown(pd.DataFrame(columns))


def page(planted: pd.DataFrame, noise: pd.DataFrame, halves: pd.DataFrame, whole: pd.DataFrame) -> str:
    def means(by: str) -> str:
        both = pd.concat([planted, planted.assign(**{by: "all"})]).groupby(by, sort=False)
        table = both[["ssac_ari", "wgcna_ari"]].mean().map("{:.3f}".format).set_axis(["ssac", "WGCNA"], axis=1)
        return markdown(table.assign(tables=both.size()))

    reached = planted[planted.wgcna_ari >= 0.9]
    return TEXT.format(
        by_kind=means("kind"),
        by_width=means("columns"),
        behind=(planted.ssac_ari < planted.wgcna_ari).sum(),
        n_tables=len(planted),
        reached=len(reached),
        matched=(reached.ssac_ari >= 0.9).sum(),
        clean=(noise.modules == 0).sum(),
        n_noise=len(noise),
        worst=noise.in_none.min(),
        n_splits=halves.seed.nunique(),
        halves=stability(halves),
        whole=stability(whole),
    )
