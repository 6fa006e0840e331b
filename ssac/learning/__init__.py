"""The iterative loop, its strategies, and the estimators made from them."""
