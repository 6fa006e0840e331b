"""Clustering of rows from seeds or pairwise constraints."""
