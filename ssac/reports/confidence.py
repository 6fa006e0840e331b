"""The picture of how sure a table's predictions are."""

from collections.abc import Mapping, Sequence

from ssac.core.types import Floats, Ints
from ssac.core.wording import cut
from ssac.reports.plots import canvas, png
from ssac.reports.summary import Picture

_MOST_CLASSES, _BARS = 9, 25  # With more classes or bars, the stacks cannot be told apart.


def confidence_spread(
    confidence: Floats, predicted: Ints, classes: Sequence[str], cutoffs: Mapping[float, float]
) -> Picture:
    """`cutoffs` gives, for each accuracy that an audit promises, the confidence from which it does."""
    groups = [confidence] if len(classes) > _MOST_CLASSES else [confidence[predicted == c] for c in range(len(classes))]
    caption = "How many rows are sure. Confidence is the chance that a row's predicted class is right."
    with canvas(7.5, 3) as figure:
        axes = figure.gca()
        axes.hist(groups, _BARS, range=(1 / len(classes) - 1e-9, 1), stacked=True, edgecolor="white")
        axes.set(xlabel="confidence", ylabel="rows")
        axes.locator_params("y", integer=True)
        if groups[1:]:
            names = [f" {cut(name, 30)}" for name in classes]  # Matplotlib would hide a name that starts with _.
            figure.legend(axes.patches[::_BARS], names, title="predicted", loc="outside right upper", frameon=False)
        for place, (accuracy, least) in enumerate(cutoffs.items()):
            axes.axvline(least, color="0.2", linestyle="--", linewidth=1)
            axes.text(
                least,
                1.02 + 0.07 * place,
                f"{accuracy:.0%} right from here",
                fontsize=8,
                ha="center",
                transform=axes.get_xaxis_transform(),
            )
        caption += " Taken together, the rows right of a dashed line are at least that accurate." * bool(cutoffs)
        return caption, png(figure)
