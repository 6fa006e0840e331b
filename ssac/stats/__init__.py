"""Rank tests."""
