"""Seeds and pairs, the graph that they make, and how its nodes get clusters. Nothing here sees a row's values."""
