"""Citation exports: RIS, PubMed, Web of Science and BibTeX. A record is a row, under one set of column names."""
