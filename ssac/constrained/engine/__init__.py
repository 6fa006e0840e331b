"""The one k-means loop, and the parts that it is handed: points, a metric, an assignment rule and first centres."""
