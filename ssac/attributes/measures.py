"""The measures of the thesis's tree, by name. The command line lists them, so this imports nothing."""

# Each one's class in `distances`, and whether it is taken given the class.
MEASURES = {
    "auto": ("CorrelationDistance", True),
    "correlation": ("CorrelationDistance", False),
    "signed-correlation": ("SignedCorrelationDistance", False),
    "partial-correlation": ("CorrelationDistance", True),
    "mutual-information": ("InformationDistance", True),
    "euclidean": ("EuclideanDistance", False),
}
