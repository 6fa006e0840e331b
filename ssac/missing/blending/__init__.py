"""The models behind `ClusterImputer`: four sources predict each gap, and each column blends them by their errors."""
