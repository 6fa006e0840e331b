"""What is known about columns: relevance, similarity, clusters and views."""
