"""Rewrites the pages that sum up the tables in results/, and the README's figures."""

from scripts.evaluation.pages import pages

for path, text in pages().items():
    path.write_text(text, encoding="utf-8")
