from dataclasses import replace

import numpy as np
import pytest

from scripts.duplicates import made_up, n_pairs
from ssac.datasets.duplicates import citations_of, group_copies, grouping
from ssac.datasets.tables import Table, read_table

TITLE = "Ramipril and mortality in patients with heart failure"
ABSTRACT = "We gave ramipril or a placebo to 2,006 patients with heart failure, and counted the deaths over two years."
OTHER_ABSTRACT = "A survey of what nurses in three cities think of the drugs that are given for a weak heart today."
PAPER = {"title": TITLE, "authors": "Müller, Anna; Li, En", "year": "2020"}


def groups(*changes):
    records = [PAPER | change for change in changes]
    names = dict.fromkeys(name for record in records for name in record)
    table = Table.of({name: [record.get(name, "") for record in records] for name in names})
    return group_copies(citations_of(table)).tolist()


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({}, {}),
        ({}, {"title": f"[{TITLE.upper()}]. [German]"}),
        ({}, {"title": "<i>Ramipril</i> &amp; mortality in patients with heart-failure."}),
        ({}, {"title": TITLE.replace("mortality", "mortaltiy")}),
        ({}, {"title": TITLE.replace("Ramipril", "Ramipil").replace("failure", "falure")}),
        ({"title": "Paediatric tumours: a randomised trial"}, {"title": "Pediatric tumors - a randomized trial"}),
        ({"title": "β-blockers after infarction"}, {"title": "Beta blockers after infarction"}),
        ({}, {"authors": "Mueller AB, Li E"}),
        ({}, {"authors": "Anna Muller and En Li"}),
        ({}, {"authors": r"M{\"u}ller, A. and Li, E."}),
        ({}, {"year": "2020/05/18"}),
        ({"abstract": ABSTRACT}, {"abstract": f"BACKGROUND: {ABSTRACT}", "year": "2021"}),
        ({"abstract": ABSTRACT}, {"abstract": ABSTRACT, "title": f"{TITLE}: the AIRE trial"}),
        ({"abstract": ABSTRACT}, {"abstract": ABSTRACT, "authors": "", "year": ""}),
        ({"journal": "J Gambl Stud"}, {"journal": "Journal of Gambling Studies"}),
        ({"journal": "BMJ"}, {"journal": "British Medical Journal"}),
        ({"doi": "10.1000/AB.1"}, {"doi": "https://doi.org/10.1000/ab.1", "title": "Ramipril bei Herzinsuffizienz"}),
        ({"doi": "10.1000/ab.1"}, {}),
        ({"title": "Editorial", "volume": "3", "pages": "7-8"}, {"title": "Editorial.", "volume": "3", "pages": "7"}),
        ({"title": "心力衰竭患者的死亡率研究"}, {"title": "心力衰竭患者的死亡率研究。"}),
    ],
)
def test_copies_are_found(first, second):
    assert groups(first, second) == groups(second, first) == [0, 0]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"doi": "10.1000/1"}, {"doi": "10.1000/2"}),
        ({}, {"authors": "Okafor, B."}),
        ({"authors": "Wang, Y."}, {"authors": "Wang, L."}),
        ({}, {"year": "2012"}),
        ({"volume": "3", "pages": "17"}, {"volume": "3", "pages": "90"}),
        ({"journal": "Circulation"}, {"journal": "The Lancet"}),
        ({"abstract": ABSTRACT}, {"abstract": ABSTRACT, "year": "2021", "journal": "The Lancet"}),
        ({"title": "Editorial"}, {"title": "Editorial"}),
        ({"title": "Reply to the editor"}, {"title": "Reply to the Editor."}),
        [{"title": "Editorial", "volume": "3", "issue": issue, "pages": "1"} for issue in "12"],
        ({"title": ""}, {"title": ""}),
        ({"doi": "NA", "title": "Salt"}, {"doi": "NA"}),
        ({"authors": "Anonymous"}, {"authors": "Anonymous"}),
        ({"abstract": OTHER_ABSTRACT}, {"abstract": ABSTRACT, "authors": "", "year": ""}),
        ({"doi": "10.1000/suppl"}, {"doi": "10.1000/suppl", "title": "Salt for rats", "authors": "Okafor, B."}),
    ],
)
def test_different_papers_stay_apart(first, second):
    assert groups(first, second) == groups(second, first) == [0, 1]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("{}", "Erratum: {}"),
        ("{}", "{}: reply"),
        ("{}", "{} - authors' response"),
        ("{}", "{}: study protocol"),
        ("{}", "{}. Part 2"),
        ("{}. Part I", "{}. Part II"),
        ("{}, part A", "{}, part B"),
        ("{}, 2019", "{}, 2020"),
        ("{} and hypertension", "{} and hypotension"),
        ("{} in men", "{} in women"),
        ("{} on typical drugs", "{} on atypical drugs"),
        ("{} and microalbuminuria", "{} and macroalbuminuria"),
    ],
)
def test_one_word_makes_another_paper_though_all_else_agrees(first, second):
    assert groups(*({"title": form.format(TITLE), "abstract": ABSTRACT} for form in (first, second))) == [0, 1]


def test_a_vague_record_does_not_chain_two_papers():
    assert groups({"doi": "10.1000/1"}, {}, {"doi": "10.1000/2"}) == [0, 1, 2]
    first, second = {"doi": "10.1000/1", "abstract": ABSTRACT}, {"doi": "10.1000/2"}
    assert groups(first, {"abstract": ABSTRACT}, second) == [0, 0, 2]
    years = groups(*({"year": str(year), "abstract": ABSTRACT} for year in (2019, 2020, 2021)))
    assert years[0] != years[2]


def test_the_groups_do_not_depend_on_the_order_of_the_rows():
    citations = citations_of(Table.of(made_up(500)))
    order = np.random.default_rng(0).permutation(500)
    straight, shuffled = group_copies(citations)[order], group_copies([citations[row] for row in order])
    assert n_pairs(straight) == n_pairs(shuffled) == n_pairs(zip(straight, shuffled, strict=True)) >= 100


def test_comparisons_stay_linear_when_all_share_a_title(monkeypatch):
    calls = []
    monkeypatch.setattr(grouping, "support", lambda *pair: calls.append(pair) or 0)
    assert groups(*({"pages": str(page)} for page in range(2, 1002))) == list(range(1000))
    assert len(calls) < 20 * 1000


def test_real_exports_with_their_dois_hidden(real_data):
    files = sorted(real_data.glob("citations/citesource_*"))
    citations = [citation for file in files for citation in citations_of(read_table(file))]
    judged = [row for row, citation in enumerate(citations) if citation.doi]
    papers = group_copies([replace(citation, doi="") for citation in citations])[judged]
    dois = [citations[row].doi for row in judged]
    right = n_pairs(zip(papers, dois, strict=True))
    assert right >= 0.99 * n_pairs(papers)
    assert right >= 0.95 * n_pairs(dois) > 400
