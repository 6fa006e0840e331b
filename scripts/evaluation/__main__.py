"""Rewrites docs/evaluation.md and the README's figures from the tables in results/."""

from scripts.evaluation.pages import pages

for path, text in pages().items():
    path.write_text(text, encoding="utf-8")
