"""The one way from a table or frame to what learners take."""
