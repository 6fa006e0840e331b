"""The base learners: naive Bayes and C4.5."""
