"""Finds the totals of reads in no gene, which counting programs list among the genes."""

import re

from ssac.datasets.tables.table import Table

# Those of htseq-count, with or without its underscores, of STAR, of DEXSeq and of featureCounts. R puts an X first.
_TOTAL = re.compile(
    r"(?i)(?:X?_{1,2})?(?:no_feature|ambiguous|too_low_aqual|not_aligned|alignment_not_unique)"
    r"|N_(?:unmapped|multimapping|nofeature|ambiguous)|X?_(?:ambiguous_readpair_position|empty|lowaqual|notaligned)"
    r"|Unassigned_\w+"
)
_TELLING = re.compile(r"(?i)^X?__|no_?feature|multimapping|aqual|N_unmapped")


def unassigned_reads(table: Table) -> list[int]:
    """A column such as `ambiguous` counts only beside one whose name can mean nothing else."""
    found = [j for j, name in enumerate(table.given_names) if _TOTAL.fullmatch(name)]
    return found if any(_TELLING.search(table.given_names[j]) for j in found) else []
