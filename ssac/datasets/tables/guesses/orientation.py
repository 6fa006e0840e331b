"""Whether a table's cases are in its columns, as samples are in a table of genes."""

import re
from collections.abc import Collection, Iterable

import numpy as np

from ssac.core.wording import some
from ssac.datasets.tables.annotations import is_row_numbers
from ssac.datasets.tables.guesses import Guess, option
from ssac.datasets.tables.guesses.kinds import column_kinds
from ssac.datasets.tables.table import Table

# Without spaces and punctuation.
_OF_GENES = re.compile(
    r"(?i)(?:gene|transcript|tx|feature|exonic|effective|eff|probe|probeset|entrez|entrezgene|ncbi|ncbigene|hgnc|mgi"
    r"|ensembl|ensemblgene|externalgene|chromosome|chrom|chr|refseq)?"
    r"(?:ids?|symbols?|names?|length|len|width|start|end|stop|strand|description|type|biotype|position|pos|version)"
    r"(?:position|bp|kb)?|gene|entrez|entrezgene|chr|chrom|chromosome|seqnames?|locus|band|cytoband|gc|gccontent"
    r"|percentagegenegccontent|basemean|aveexpr|logcpm|log2?fc|log2foldchange|lfcse|pval(?:ue)?|padj|adjpval|fdr"
)
_GENE_NAMES = re.compile(
    r"(?i)(?:ensembl|entrez|ncbi|hgnc|mgi|external)?(?:gene|transcript|probe|probeset)s?(?:ids?|symbols?|names?)?"
    r"|(?:ensembl|entrez|hgnc|hugo|mgi)(?:id|symbol)?|idref"
)
_GENE_ID = re.compile(r"ENS[A-Z]*[GT]\d{11}|FBgn\d|WBGene\d|AT[1-5CM]G\d{5}|ILMN_\d|[NX][MR]_\d{6}|\w+_at$")
# What pandas, R and readr call an index that had no name.
_INDEX = re.compile(r"(?i)|unnamed: 0(?:\.\d)?|x|x1|v1|\.\.\.1|index|level_0")
_FEWEST_SAMPLES, _SPREAD_AMONG_SAMPLES = 4, 10


def describes_genes(name: str) -> bool:
    """Whether a column is named as an annotation of genes is."""
    return bool(_OF_GENES.fullmatch(_letters(name)))


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name)


def is_index(table: Table, j: int) -> bool:
    """Whether a column holds row numbers. Those of pandas and R stay with their rows through a filter or a sort."""
    if _INDEX.fullmatch(table.columns[j].header.strip()):
        return all(map(str.isdecimal, table.spelt(j).to_pylist()))
    return is_row_numbers(table, j)


def leading_indexes(table: Table) -> range:
    return range(next((j for j in range(len(table.columns)) if not is_index(table, j)), 0))


def name_column(table: Table) -> tuple[int, list[Guess]]:
    """The column that names the rows: the first, unless it holds row numbers or values and the names follow."""
    first = len(leading_indexes(table))
    ((_, _, is_word),) = table.parsed([first])
    if is_word.mean() >= 0.9:
        j = first if first and (_names_genes(table, first) or len(set(table.text(first))) >= 0.9 * table.n_rows) else 0
    elif not first and (describes_genes(table.names[0]) or not table.columns[0].header.strip()):
        j = 0  # Such as Entrez ids.
    else:
        j = next((j for j in range(first, len(table.columns)) if _names_genes(table, j)), 0)
    taken = f"column {table.names[j]} names the rows, since {table.names[0]} holds numbers"
    return j, [Guess(taken, option("--id", table.names[:1]))] * bool(j)


def _names_genes(table: Table, j: int) -> bool:
    return bool(_GENE_NAMES.fullmatch(_letters(table.names[j])))


def has_genes_in_rows(table: Table) -> bool:
    """Whether the rows are named as genes are, by their column's name or by their ids."""
    if table.has_genes:
        return False
    j, _ = name_column(table)
    first = table.spelt(j, 100).to_pylist()
    if _names_genes(table, j):
        return len(set(first)) > len(first) / 2  # A list of mutations names each gene many times.
    return sum(bool(_GENE_ID.match(name)) for name in first) > len(first) / 2


def has_samples_in_columns(table: Table) -> bool:
    """Whether the rows are genes, and the columns measure them on one scale, as different properties would not."""
    # A sheet that was already transposed keeps `gene` in its corner.
    if table.n_rows <= len(table.columns) or not has_genes_in_rows(table):
        return False
    others = {name_column(table)[0], *leading_indexes(table)}
    others.update(annotation_columns(table, others)[0])
    parts = table.parsed(j for j in range(len(table.columns)) if j not in others)
    spreads = [known.std() for _, values, _ in parts if len(known := values[np.isfinite(values)])]
    if len(spreads) < _FEWEST_SAMPLES:
        return False
    low, high = np.quantile(spreads, [0.1, 0.9])
    return bool(high < _SPREAD_AMONG_SAMPLES * low)


def names_in_first_column(table: Table, names: Iterable[str]) -> bool:
    """Whether more of these names stand in the column that names the rows than in the header."""
    if table.has_genes:
        return False
    wanted = set(map(str.casefold, names))
    in_header = len(wanted.intersection(map(str.casefold, table.names)))
    if 2 * in_header >= len(wanted):
        return False
    return len(wanted.intersection(map(str.casefold, table.text(name_column(table)[0])))) > in_header


def transposition(reason: str) -> Guess:
    return Guess(f"each column of the file is a case, since {reason}", "--no-transpose")


def annotation_columns(table: Table, ignored: Collection[int]) -> tuple[list[int], list[Guess]]:
    """The columns that describe the rows, such as a gene's name or length, and so are no cases."""
    words = {j for j, kind in enumerate(column_kinds(table)) if kind not in ("numeric", "empty")} - {*ignored}
    js = [j for j in sorted(words) if not any(_alike(table, j, k) for k in words & {j - 1, j + 1})]
    named = [j for j, name in enumerate(table.given_names) if describes_genes(name)]
    named += [j for j, column in enumerate(table.columns) if not column.header.strip() and is_row_numbers(table, j)]
    named = [j for j in named if j not in js and j not in ignored]
    guesses = [
        Guess(
            f"the {held} in {some([table.names[j] for j in found])} describe the rows, and are not samples",
            "--use COLUMNS",
        )
        for held, found in (("words", js), ("annotations", named))
        if found
    ]
    return sorted(js + named), guesses


def _alike(table: Table, j: int, k: int) -> bool:
    """Two cases often give the same answer, as with genotypes, or give numbers in the same rows."""
    first, second = table.text(j), table.text(k)
    (_, values, unread), (_, _, also_unread) = table.parsed([j, k])
    agree = np.mean((first == second) & (first != "")) > 0.1
    return bool(agree or (np.isfinite(values).any() and np.mean(unread == also_unread) > 0.9))
