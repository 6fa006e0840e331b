import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from ssac.datasets.source import Source
from ssac.workflows.job import JobOptions, read_job

LABEL = "label visits.csv --target kind -o out.csv --force --json"
GUESS = "the 40 labelled rows count as 8 subjects"


@pytest.fixture
def visits(ssac):
    """Five visits by each of 60 people, of whom eight have a label. Nothing tells their kind."""
    rng, people = np.random.default_rng(0), np.arange(60).repeat(5)
    table = pd.DataFrame(rng.normal(size=(60, 10))[people] + 0.3 * rng.normal(size=(300, 10))).round(2).add_prefix("x")
    table.insert(0, "patient_id", [f"P{person}" for person in people])
    table["kind"] = np.where(people < 8, np.array(["a", "b"])[people % 2], "")
    table.to_csv("visits.csv", index=False)
    return table


def test_labels_beside_a_repeated_id_count_once(ssac, visits):
    said = json.loads(ssac(LABEL))
    assert (said["labelled"], said["label_check"]["checked"], said["label_check"]["beats_guessing"]) == (40, 8, False)
    assert GUESS in str(said["guesses"])
    assert ssac.cells("out.csv").predicted[:40].tolist() == visits.kind[:40].tolist()


def test_the_guess_can_be_overruled(ssac, visits):
    said = json.loads(ssac(LABEL, "--subject", "none"))
    assert said["label_check"]["checked"] == 40
    assert GUESS not in str(said)


@pytest.mark.parametrize("command", ["label --target", "group --seeds"])
def test_the_ids_of_a_file_of_labels_are_subjects(ssac, visits, command):
    visits = visits.rename(columns={"patient_id": "who"})
    visits.drop(columns="kind").to_csv("bare.csv", index=False)
    visits[["who", "kind"]][:40:5].to_csv("labels.csv", index=False)
    said = " ".join(ssac(f"{command} kind bare.csv --labels labels.csv -o out.csv").split())
    assert GUESS in said
    assert " of 8" in said


@pytest.mark.parametrize(
    ("name", "subject", "n_subjects"), [("donor", None, 30), ("litter", None, None), ("litter", "litter", 30)]
)
def test_a_column_of_few_values_is_a_subject_by_its_name_or_the_option(visits, name, subject, n_subjects):
    visits.drop(columns="patient_id").assign(**{name: np.arange(300) // 5})[:150].to_csv("few.csv", index=False)
    job = read_job(Source(Path("few.csv")), JobOptions("kind", subject=subject), lambda name: None)[0]
    assert (None if job.subjects is None else len(set(job.subjects))) == n_subjects
    assert (name in job.inputs.schema.numeric) == (subject is None)


def test_labels_that_differ_within_a_subject_count_one_by_one(ssac, visits):
    visits.loc[:39, "kind"] = ["a", "b"] * 20
    visits.to_csv("visits.csv", index=False)
    assert json.loads(ssac(LABEL))["label_check"]["checked"] == 40
    assert "count one by one" in ssac(LABEL, "--subject", "patient_id")


def test_one_subject_of_each_class_checks_nothing(ssac, visits):
    visits.loc[10:, "kind"] = ""
    visits.to_csv("visits.csv", index=False)
    assert "Label two subjects of each class" in ssac(LABEL)


def test_an_absent_subject_is_refused(ssac, visits):
    assert "no column is named 'patient'" in ssac.refuses(LABEL, "--subject", "patient")
