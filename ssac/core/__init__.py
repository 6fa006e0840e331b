"""What every layer shares: input checks, errors, compilation and safe file writes."""
