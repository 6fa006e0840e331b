"""The recommended clusterer, which learns from seeds or pairs which columns matter."""
