"""Reading and writing tables, the catalogue and downloads."""
