"""Files of gene expression. Each gives a row for each cell or sample: its name, its annotations and then its genes."""
