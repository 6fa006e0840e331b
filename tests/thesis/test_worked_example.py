"""Section 3.1 of the thesis, held to what it prints."""

from pathlib import Path

import numpy as np
import pytest

from ssac.thesis.worked_example import FOLDER, clusters, distances, files, printed_marks

ARTS, SCIENCES = ["Art1", "Art2", "Art3"], ["Science1", "Science2", "Science3"]


def test_euclidean_distance_parts_art_from_science_in_table_3_1():
    assert clusters("3.1", "euclidean") == [ARTS, SCIENCES]


def test_euclidean_distance_swaps_the_new_courses_of_table_3_2():
    assert clusters("3.2", "euclidean") == [[*ARTS, "Science4"], ["Art4", *SCIENCES]]
    from_art4 = distances("euclidean")["Art4"]
    assert from_art4[["Science1", "Art1"]].tolist() == pytest.approx([500**0.5, 65])
    assert from_art4[SCIENCES].max() < from_art4[ARTS].min()


def test_correlation_is_one_within_a_subject_and_minus_one_across():
    sign = np.repeat([1, -1], 4)
    assert 1 - distances("signed-correlation").to_numpy() == pytest.approx(np.outer(sign, sign))
    assert clusters("3.2", "signed-correlation") == [[*ARTS, "Art4"], [*SCIENCES, "Science4"]]


def test_where_print_needs_care():
    assert distances("correlation").to_numpy() == pytest.approx(0)
    mary = printed_marks("3.1").loc["Mary"]
    assert mary[ARTS].sum() == mary[SCIENCES].sum() == 155


def test_the_committed_clusters_are_the_computed_ones():
    made, folder = files(), Path(__file__).parents[2] / "results" / FOLDER
    assert made["clusters.png"].startswith(b"\x89PNG")
    assert made["clusters.csv"] == (folder / "clusters.csv").read_text(encoding="utf-8")
    assert "51.7 in art and 51.7 in science" in made["README.md"]
