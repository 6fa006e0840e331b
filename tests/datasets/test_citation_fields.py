import pytest

from ssac.datasets.tables import Table
from ssac.datasets.tables.citations.fields import citation_columns, citation_field

HEADERS = {
    "Rayyan": "title,abstract,authors,year,doi,journal,volume,pages",
    "ASReview": "primary_title,notes_abstract,first_authors,publication_year,doi,secondary_title,volume,start_page",
    "Zotero": "Title,Abstract Note,Author,Publication Year,DOI,Publication Title,Volume,Pages",
    "Scopus": "Title,Abstract,Authors,Year,DOI,Source title,Volume,Page start",
    "Web of Science": "Article Title,Abstract,Authors,Publication Year,DOI,Source Title,Volume,Start Page",
}


@pytest.mark.parametrize("header", HEADERS.values(), ids=HEADERS)
def test_each_program_has_its_own_names(header):
    table = Table.of({name: ["x"] for name in ["key", *header.split(",")]})
    fields = ["title", "abstract", "authors", "year", "doi", "journal", "volume", "pages"]
    assert citation_columns(table) == {field: [j] for j, field in enumerate(fields, 1)}


def test_a_field_comes_from_the_best_column_that_has_it():
    table = Table.of(
        {
            "date": ["1999/01/02", "Mar 2001", "20030405", "12345"],
            "year": ["2020///", "", "n.d.", ""],
            "doi": ["https://doi.org/10.1000/AB.c.", "doi: 10.1000%2Fx", "none", ""],
        }
    )
    assert citation_field(table, "year").tolist() == ["2020", "2001", "2003", ""]
    assert citation_field(table, "doi").tolist() == ["10.1000/ab.c", "10.1000/x", "", ""]
    assert citation_field(table, "title").tolist() == [""] * 4
