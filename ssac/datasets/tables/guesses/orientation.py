"""Whether a table's cases are in its columns, as samples are in a table of genes."""

import re
from collections.abc import Collection, Iterable

import numpy as np

from ssac.core.wording import some
from ssac.datasets.tables.guesses import Guess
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


def describes_genes(name: str) -> bool:
    """Whether a column is named as an annotation of genes is."""
    return bool(_OF_GENES.fullmatch(re.sub(r"[\W_]", "", name)))


def names_in_first_column(table: Table, names: Iterable[str]) -> bool:
    """Whether more of these names stand in the first column than in the header."""
    if table.has_genes:
        return False
    wanted = set(map(str.casefold, names))
    in_header = len(wanted.intersection(map(str.casefold, table.names)))
    return 2 * in_header < len(wanted) and len(wanted.intersection(map(str.casefold, table.text(0)))) > in_header


def transposition(reason: str) -> Guess:
    return Guess(f"each column of the file is a case, since {reason}", "--no-transpose")


def annotation_columns(table: Table, ignored: Collection[int]) -> tuple[list[int], list[Guess]]:
    """The columns that describe the rows, such as a gene's name or length, and so are no cases."""
    words = {j for j, kind in enumerate(column_kinds(table)) if j and kind not in ("numeric", "empty")} - {*ignored}
    js = [j for j in sorted(words) if not any(_alike(table, j, k) for k in words & {j - 1, j + 1})]
    named = [j for j, name in enumerate(table.given_names) if j and describes_genes(name)]
    named = [j for j in named if j not in js and j not in ignored]
    guesses = [
        Guess(
            f"the {held} in {some([table.names[j] for j in found])} describe the rows, and are no case", "--use COLUMNS"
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
