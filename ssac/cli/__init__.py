"""The commands. Each imports its machinery only when it runs."""
