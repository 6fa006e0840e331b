"""Imputers and reduced-feature models."""
