"""Configs, protocols, the runner and its cache."""
