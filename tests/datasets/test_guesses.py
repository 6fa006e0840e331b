"""What is inferred about a file: each guess is right, is told, and can be overruled."""

import io
import pickle
import sqlite3
import zipfile

import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat

from ssac.core.errors import SsacError
from ssac.datasets.tables import Table, column_kinds, read_table, write_table
from ssac.datasets.tables.guesses import option
from ssac.datasets.tables.guesses.classes import guess_classes
from ssac.datasets.tables.guesses.gaps import hide_codes, level_guesses
from ssac.datasets.tables.guesses.kinds import guess_kinds, kind_guesses
from ssac.datasets.tables.guesses.scores import find_scores
from ssac.datasets.tables.guesses.subject import details_among, subject_columns
from ssac.datasets.tables.numbers import spell_like

BODY = "p1,4,0.5\np2,6,1.5\np3,10,2\np4,3,1\n"
TABLE = "id,a,b\n" + BODY


def told(guesses):
    return " | ".join(map(str, guesses))


def of(cells, name="x"):
    return Table.of({name: list(map(str, cells))})


@pytest.mark.parametrize(
    "footer",
    [
        "Sum,23,5\n",
        "TOTAL:,99,\n",
        "Avg. rank,5.75,1.25\n",
        ",23,5\n",
        "Totaal,23,5.0\n",
        "Source: ONS 2024,,\n",
        "Total,23,5\nMean,5.75,1.25\n* provisional,,\nONS,,\n",
        "Figures are rounded to one decimal,,\n",
    ],
)
def test_a_footer_is_no_data_and_is_carried_through(footer, saved, tmp_path):
    table = read_table(saved(TABLE + footer))
    assert table.text(0).tolist() == ["p1", "p2", "p3", "p4"]
    assert "no data (a footer)" in told(table.guesses)
    write_table(table, tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text() == TABLE + footer
    assert read_table(table.path, skip_rows="none").n_rows == 4 + footer.count("\n")


@pytest.mark.parametrize("footer", ["Source: ONS\n", "\n(4 rows)\n", "Note: a in mm, b in kg\n"])
def test_a_footer_may_be_short_of_cells(footer, saved):
    assert read_table(saved(TABLE + footer)).numbers([1]).sum() == 23


@pytest.mark.parametrize(
    "text",
    [
        TABLE + "p5,,\n",
        TABLE + "Van der Berg,,\n",
        TABLE + "#5,1,2\n",
        "text,label\nok,good\nawful,bad\nfine,\nthis is the best one that I have had,\n",
        "text,label\n" + "what a day this has been,\n" * 4 + "#monday is here again,\n",
        "vector,label\n" + '"[1, 2, 3]",a\n' * 4 + '"[1, 2, 4]",\n',
        "rating,x,note\ngood,1,a\npoor,2,b\ngood,3,c\naverage,2,d\n",
        "rating,x\naverage,1\npoor,2\ngood,3\naverage,2\n",
        "a,b,c\n+,+,-\n-,-,-\n+,-,+\n-,-,-\n",
    ],
)
def test_a_last_row_that_only_looks_odd_is_data(text, saved):
    assert read_table(saved(text)).n_rows == text.count("\n") - 1


def test_rows_between_the_data_keep_their_places(saved, tmp_path):
    text = f"{TABLE},,\nSubtotal,23,5\n{TABLE}"
    table = read_table(saved(text))
    assert table.row_numbers.tolist() == [2, 3, 4, 5, 9, 10, 11, 12]
    assert all(f"row {n} is no data" in told(table.guesses) for n in (6, 7, 8))
    write_table(table.with_columns({"n": np.arange(8)}), tmp_path / "out.csv")
    lines = (tmp_path / "out.csv").read_text().splitlines()
    assert lines[4:9] == ["p4,3,1,3", ",,,", "Subtotal,23,5,", "id,a,b,", "p1,4,0.5,4"]
    write_table(table, tmp_path / "out.parquet")
    assert pd.read_parquet(tmp_path / "out.parquet").a.fillna(0).tolist() == [4, 6, 10, 3, 0, 4, 6, 10, 3]


def test_rows_can_be_named_as_no_data(saved, refusal):
    path = saved('id,a,b\n,"in\nmm",kg\n\n' + BODY)
    assert read_table(path, skip_rows="2, 6-5").text(0).tolist() == ["p1", "p4"]
    with pytest.raises(SsacError, match="must list rows"):
        read_table(path, skip_rows="last")


@pytest.mark.parametrize(
    "title", ["# units: a in mm, b in kg\n# made by lab 3\n", "# a, b, c\n", "# a, b, c, d, e\n#\n", "Survey 2024\n\n"]
)
def test_a_title_is_told(title, saved):
    table = read_table(saved(title + TABLE))
    assert table.names == ["id", "a", "b"]
    assert f"row {title.count(chr(10)) + 1} names the columns" in told(table.guesses)


def test_a_header_may_start_with_a_hash_or_be_named(saved):
    assert read_table(saved("## made by lab 3\n#" + TABLE)).names == ["#id", "a", "b"]
    table = read_table(saved("group,size,size\n" + TABLE), header_row=2)
    assert (table.names, table.guesses) == (["id", "a", "b"], ())
    assert read_table(saved("5,1,8\n1,2,3\n"), header_row=1).names == ["5", "1", "8"]


@pytest.mark.parametrize("inch", ["", '0;a 5" disk;\n'])
def test_a_stray_quote_swallows_no_rows(inch, saved, refusal):
    path = saved(f'id;text;label\n{inch}1;"Open;a\n2;plain;b\n3;of 3.5";\n4;last;\n')
    assert f"line {2 + bool(inch)} opens a quote that closes on line {4 + bool(inch)}" in refusal(path)
    assert read_table(path, quotes=False).text(1).tolist()[-4:] == ['"Open', "plain", 'of 3.5"', "last"]
    assert read_table(path, quotes=True).n_rows == 2 + bool(inch)


def test_a_cell_of_two_lines_that_look_like_rows_by_chance_is_one_cell(saved):
    table = read_table(saved('text,label\n"Yes, sir\nthanks",a\n"No, not\nnow, thanks",b\n'))
    assert table.text(0).tolist() == ["Yes, sir\nthanks", "No, not\nnow, thanks"]


def test_quotes_that_are_text_come_out_as_they_went_in(saved, tmp_path):
    text = 'title\tn\n"Big" data\t1\n5" disk\t3\n'
    write_table(read_table(saved(text, "in.tsv")), tmp_path / "out.tsv")
    assert (tmp_path / "out.tsv").read_text() == text


SHUFFLED = np.random.default_rng(0).permutation(200)


@pytest.mark.parametrize(
    ("name", "cells", "kind"),
    [
        ("n", range(1, 7), "identifier"),
        ("customer", range(1001, 1201), "identifier"),
        ("customer", 1001 + SHUFFLED, "identifier"),
        ("customer", 1001 + np.sort(SHUFFLED[:120]), "identifier"),
        ("year", range(1990, 2020), "numeric"),
        ("income", 20_000 + 371 * SHUFFLED, "numeric"),
        ("score", SHUFFLED // 2, "numeric"),
        ("hour", ["07", "8", "9", "12", "13"] * 8, "numeric"),
        ("area", [*range(20500, 20560), "01003"] * 2, "nominal"),
        ("contact", [f"+4479{7001 * n:08}" for n in SHUFFLED], "identifier"),
        ("holder", [10**17 + 4 * 10**15 * int(n) for n in SHUFFLED], "identifier"),
        ("Phone", 5_550_000 + 37_001 * SHUFFLED, "identifier"),
        ("turnover", 10**10 + 371_001 * SHUFFLED, "numeric"),
        ("zip", [94105, 73301, 10001] * 9, "nominal"),
        ("q2", ["1", "3,4", "1,2", "5"] * 9, "nominal"),
        ("q2", ["1", "1,2,5"] * 9, "nominal"),
    ],
)
@pytest.mark.parametrize("n_others", [0, 1, 3000])
def test_a_kind_turns_on_its_own_column_alone(name, cells, kind, n_others):
    cells, halves = list(map(str, cells)), [f"{row}.5" for row in range(len(cells))]
    others = {f"v{j}": halves for j in range(n_others)}
    table = Table.of(others | {name: cells})
    kinds = guess_kinds(table, {})
    assert kinds[-1].name == kind
    assert (f"--numeric {name}" in told(kind_guesses(table, kinds, [n_others]))) == (kind != "numeric")


def test_lists_of_answers_set_no_decimal_mark_and_are_asked_about_beside_one(saved):
    answers = ["1", "3,4", "1,2", "2,5"] * 3
    table = read_table(saved("age,q\n" + "".join(f'30,"{answer}"\n' for answer in answers)))
    assert (table.decimal, column_kinds(table)[1]) == (".", "nominal")
    table = read_table(saved("kg;q\n" + "".join(f"70,25;{answer}\n" for answer in answers)))
    with pytest.raises(SsacError, match="Add --numeric q or --nominal q"):
        kind_guesses(table, guess_kinds(table, {}), [0, 1])
    halves = read_table(saved("a;mark\n" + "x;1,5\nx;2,5\nx;3\n" * 3))
    assert halves.numbers([1])[:3, 0].tolist() == [1.5, 2.5, 3]


@pytest.mark.parametrize(
    ("cells", "levels", "line"),
    [
        (["AA", "Aa", "aa", "AA"], ["AA", "Aa", "aa"], "AA / Aa / aa. To overrule: --ignore-case x"),
        (["AaBb", "aabb"], ["AaBb", "aabb"], "letter case matters"),
        (["A", "a", "A", "a", "B"], ["A", "a", "B"], "A / a"),
        (["Yes", "yes", "Yes", "no"], ["no", "Yes"], "Yes = yes. To overrule: --exact x"),
        (["M", "m", "M", "m", "M", "F"], ["F", "M"], "M = m"),
        (["NY"] * 20 + ["ny"], ["NY"], "NY = ny"),
        (["1", "1", "1.0", "b"], ["1", "b"], "1 = 1.0"),
        (["yes", "no", "-"], ["-", "no", "yes"], "- in x is a level"),
    ],
)
def test_levels_that_are_merged_or_kept_apart_are_told(cells, levels, line):
    table = of(cells)
    assert table.codes(0)[1] == levels
    assert line in told(level_guesses(table, [0]))
    assert sorted(table.with_spelling([0], "exact").codes(0)[1]) == sorted(set(cells))
    assert len(table.with_spelling([0], "ignore-case").codes(0)[1]) == len({level.lower() for level in levels})


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        ([1, 2, 3, 4, 5, 98, 99], [98, 99]),
        ([1, 2, 3, 4, 5, 9, 9], [9]),
        ([1, 2, 3, 4, 5, -1, -1], [-1]),
        ([18.5, 31.2, 24.0, 999], [999]),
        ([20, 45, 80, -99], [-99]),
        ([22587, 86449, 999999, 9999999], [999999, 9999999]),
        ([9, 19, 29, 99, 99], []),
        ([19.99, 49, 99, 99, 99999], [99999]),
        ([1, 2, 3, 4, 5, 6, 7, 8, 9, 9], []),
        ([0, 0, 1, 2, 9, 9], []),
        ([20, 45, 80, 99, 99], []),
        ([3.1, 18.2, 99], []),
        ([-1, 1, -1, 1], []),
        ([-1, 0, 1, -1], []),
    ],
)
def test_codes_for_no_answer(values, codes):
    numbers = (table := of(values)).numbers([0])
    assert not hide_codes(table, [0], numbers, trusted=[0])
    assert bool(hide_codes(table, [0], numbers, trusted=[])) == bool(codes)
    assert np.isnan(numbers[:, 0]).tolist() == [value in codes for value in values]


def test_a_dash_among_numbers_is_told():
    table = of(["1.5", "-", "2.5", ""])
    assert "'-' among the numbers of x is a gap, and not 0" in told(hide_codes(table, [0], table.numbers([0]), []))


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["include", "exclude", "include", "inlcude", ""], "row 5, column 'x': 'inlcude' looks like .* 'include'"),
        (["benign", "malignant", "benign", "benig", ""], "'benig' looks like"),
        (["yes", "yse", "no", ""], "misspelling"),
        (["not sure", "not sure", "not_sure", "yes", ""], "'not_sure' looks like"),
        ([402966, 272008, 244449, ""], "a quantity.*`ssac impute`"),
        ([12, 31, 47, 58, 70, 23, ""], "a quantity"),
        ([1.5, 2.25, 0.75, ""], "a quantity"),
        ([0, 1, -1, -1, -1], "add --gap x=-1"),
    ],
)
def test_doubtful_labels_get_a_question(cells, message):
    with pytest.raises(SsacError, match=message):
        guess_classes(of(cells), 0, is_nominal=False)
    assert len(guess_classes(of(cells).with_spelling([0], "exact"), 0, False)[1]) == len(set(cells) - {""})


@pytest.mark.parametrize(
    "classes",
    [
        ["relevant", "irrelevant"],
        ["male", "female"],
        ["typical", "atypical"],
        ["ALL", "AML"],
        ["T cell", "B cell"],
        ["LuminalA", "LuminalB"],
        ["stageII", "stageIII"],
        ["topic12", "topic21"],
        ["class1", "class11"],
        [*"0123456789"],
        ["-1", "1"],
        ["HER2", "HER2-"],
        ["200", "404", "500"],
    ],
)
def test_classes_that_are_only_alike_are_classes(classes):
    for cells in ([*classes, ""], [*classes, *classes[:1] * 5, ""], [*classes, *classes[-1:] * 5, ""]):
        assert sorted(guess_classes(of(cells), 0, is_nominal=False)[1]) == sorted(classes)


def test_na_is_no_label_unless_blanks_are():
    codes, classes, guesses = guess_classes(of(["a", "NA", "b", "NA"]), 0, False)
    assert (codes.tolist(), classes) == ([0, -1, 1, -1], ["a", "b"])
    assert told(guesses) == "Assumed: NA in x means no label. To overrule: --exact x"
    assert guess_classes(of(["EU", "NA", ""]), 0, False)[1] == ["EU", "NA"]


@pytest.mark.parametrize(
    ("examples", "decimal", "values", "spelt"),
    [
        (["20%", "36%"], ".", [0.24, 0.07], ["24%", "7%"]),
        (["12,5 %", "3,0 %"], ",", [0.24], ["24,0 %"]),
        (["$4,004.00", "$12.50", "($3.00)"], ".", [1234567.5, -2], ["$1,234,567.50", "($2.00)"]),
        (["1.200,25 €", "3,50 €"], ",", [4100.5], ["4.100,50 €"]),
        (["44.0", "61.0"], ".", [39], ["39.0"]),
        (["0.5", "1.25", "-2"], ".", [-0.1, 3, 1500], ["-0.1", "3", "1500"]),
        (["007", "120"], ".", [45], ["045"]),
        (["4e-08", "7.1e-08"], ".", [5.5e-08], ["5.5e-08"]),
    ],
)
def test_numbers_are_spelt_as_their_column_is(examples, decimal, values, spelt):
    assert spell_like(np.array(values, float), examples, decimal) == spelt


def written(write):
    write(content := io.BytesIO())
    return content.getvalue()


def archive(name, content):
    def write(stream):
        with zipfile.ZipFile(stream, "w") as packed:
            packed.writestr(name, content)

    return written(write)


def database():
    connection = sqlite3.connect(":memory:")
    connection.execute("create table t (a)")
    content = connection.serialize()
    connection.close()
    return content


FRAME = pd.DataFrame({"a": [1, 2], "b": ["x", "y"]})
OTHER_FORMATS = {
    "Feather": [written(FRAME.to_feather)],
    "pickle": [pickle.dumps(FRAME)],
    "MATLAB": [written(lambda stream: savemat(stream, {"a": 1}))],
    "database": [database()],
    "HTML": [FRAME.to_html().encode()],
    "OpenDocument": [archive("mimetype", "application/vnd.oasis.opendocument.spreadsheet")],
    "SQL": [b"INSERT INTO t VALUES (1,2);\n" * 3, b"-- dump\n\nCREATE TABLE t (\n a int,\n b int\n);\n"],
    "FASTA": [b">s1 human\nACGT\nAC\n>s2\nACGT\n", b"@r1\nACGT\n+\nIIII\n"],
    "LIBSVM": [b"+1 1:0.5 3:2\n-1 2:1e-3\n"],
    "binary file": [np.random.default_rng(0).bytes(5000)],
}


@pytest.mark.parametrize("name", OTHER_FORMATS)
@pytest.mark.parametrize("extension", ["csv", "txt", "ris", ""])
def test_another_format_is_named_by_its_content(name, extension, saved, refusal):
    for content in OTHER_FORMATS[name]:
        cause = refusal(saved(content, f"table.{extension}".rstrip("."))).partition(": ")[2]
        assert name in cause and "does not read" in cause
        assert "encoding" not in cause and "quote" not in cause


def test_another_format_is_named_by_its_extension_but_text_called_xls_is_read(saved, refusal):
    assert "an SPSS portable file" in refusal(saved(b"\xff\x01", "survey.POR"))
    assert "Name it .npy" in refusal(saved(written(lambda stream: np.save(stream, np.ones(3)))))
    assert "it is text, whatever its name says" in refusal(saved(TABLE, "table.xlsx"))
    assert read_table(saved(TABLE, "table.xls")).n_rows == 4


SCORES = pd.DataFrame(np.random.default_rng(0).uniform(0.6, 0.9, (6, 3)).round(3), [*"uvwxyz"], ["knn", "tree", "svm"])
NAMED = SCORES.rename_axis("dataset").reset_index()
LONG = NAMED.melt("dataset", var_name="classifier", value_name="acc").rename(columns={"dataset": "task"})
SCORE_FORMS = {
    "index": NAMED.to_csv(),
    "index read back": NAMED.rename_axis("Unnamed: 0").to_csv(),
    "index and other name": NAMED.rename(columns={"dataset": "name"}).to_csv(),
    "mean column": NAMED.assign(Mean=SCORES.mean(axis=1).round(3).tolist(), std=0.1).to_csv(index=False),
    "best column": NAMED.assign(best=SCORES.max(axis=1).tolist(), winner="svm").to_csv(index=False),
    "sizes": NAMED.assign(n_samples=range(100, 700, 100)).to_csv(index=False),
    "rank row": NAMED.to_csv(index=False) + "Avg. rank,1,2,3\nWins,3,2,1\n",
    "average first": NAMED.to_csv(index=False).replace("\nu,", "\nAverage,1,2,3\nu,"),
    "methods in rows": SCORES.T.to_csv(index_label="Model"),
    "long": LONG.to_csv(),
    "long, with folds": pd.concat([LONG.assign(fold=1), LONG.assign(fold=2)]).iloc[:, ::-1].to_csv(index=False),
}


@pytest.mark.parametrize("form", SCORE_FORMS)
def test_scores_in_any_form_are_the_same_scores(form, saved):
    found = find_scores(read_table(saved(SCORE_FORMS[form])))
    assert found.frame.to_dict() == SCORES.to_dict()
    assert found.guesses


def test_a_method_may_be_called_mean(saved):
    table = read_table(saved(NAMED.rename(columns={"knn": "Mean"}).to_csv(index=False)))
    assert list(find_scores(table).frame) == ["Mean", "tree", "svm"]


def test_scores_ask_which_column_names_the_methods(saved):
    table = read_table(saved(LONG.set_axis(["p", "q", "acc"], axis=1).to_csv(index=False)))
    with pytest.raises(SsacError, match="--method q"):
        find_scores(table)
    assert find_scores(table, method=1).frame.to_dict() == SCORES.to_dict()


def test_a_name_in_an_option_is_safe_to_paste():
    assert option("--numeric", ["a b", "$(x)"]) == "--numeric 'a b,$(x)'"


@pytest.mark.parametrize("units", [",mm,kg\n", ",-,-\n", "Your code,How tall?,\n(text),(mm),(kg)\n"])
def test_units_under_the_header_are_no_data(units, saved):
    table = read_table(saved("id,a,b\n" + units + BODY))
    assert table.numbers([1]).sum() == 23
    assert "no data (units or more names)" in told(table.guesses)


def test_a_first_record_with_a_word_for_a_number_is_no_row_of_units(saved, refusal):
    assert "'n.d.' is not a number" in refusal(saved("sex,kg\nm,n.d.\n" + "m,70.5\nf,61\nf,58\nm,80\n"))


RECORDS = [f"{9.5 + row % 7:.1f},{40 + 3.7 * row:.1f},{'AB'[row % 2]}\n" for row in range(21)]
CLINIC = "id,a,b,arm\n" + "".join(f"p{row},{record}" for row, record in enumerate(RECORDS))
RATED = "credit,a,b,arm\n" + "".join(f"{['Good', 'Poor'][row % 2]},{record}" for row, record in enumerate(RECORDS))


@pytest.mark.parametrize("footer", [",12.5,77.0,\n", "All patients,12.50,77.00,\n", "Alle,12.5,77.0,\nSD,2.0,22.4,\n"])
def test_a_row_of_means_is_a_footer_whatever_its_name(footer, saved):
    table = read_table(saved(CLINIC + footer))
    assert table.n_rows == 21
    assert "no data (a footer)" in told(table.guesses)


def test_a_rating_that_is_its_columns_mean_is_data(saved):
    assert read_table(saved("id,a,b,c\n" + "x,1,2,5\ny,5,4,1\n" * 9 + "z,3,3,3\n")).n_rows == 19


def test_average_is_a_level_unless_the_values_are_averages(saved):
    table = read_table(saved(RATED + "Average,14.3,103.3,\n"))
    assert table.n_rows == 22
    assert "row 23 is data" in told(table.guesses)
    assert read_table(saved(RATED + "Average,12.5,77,\n")).n_rows == 21
    assert read_table(saved(RATED + "Total,260,1600,\n")).n_rows == 21


@pytest.mark.parametrize("heading", ["Morning clinic,,,", "Ward 2", "Controls:,,,"])
def test_a_heading_is_no_data_but_a_record_with_only_an_id_is(heading, saved):
    text = CLINIC.replace("p0,", f"{heading}\np0,").replace("p9,", f"x77,,,\n{heading}\np9,")
    table = read_table(saved(text))
    assert table.text(0).tolist() == [*(f"p{n}" for n in range(9)), "x77", *(f"p{n}" for n in range(9, 21))]
    assert "rows 2, 13 are no data (a heading)" in told(table.guesses)


def test_a_spreadsheets_error_is_told():
    table = of(["1.5", "#DIV/0!", "2.5"])
    assert "the error #DIV/0! in x is a gap" in told(hide_codes(table, [0], table.numbers([0]), []))


SCALES = "Q2,Q7,Sex (1=m)\n" + "1,0,m\n5,9,f\n9,10,9\n3,4,f\n" * 2


def test_a_code_is_named_for_one_column(saved):
    table = read_table(saved(SCALES))
    assert "(--gap Q2=9 makes" in told(hide_codes(table, [0, 1], table.numbers([0, 1]), []))
    table = read_table(table.path, gaps=["q2=9", "Sex (1=m)=9"])
    table.check_gaps()
    assert np.isnan(numbers := table.numbers([0, 1])).sum(axis=0).tolist() == [2, 0]
    assert table.codes(2)[1] == ["f", "m"]
    assert not hide_codes(table, [0, 1], numbers, [])
    assert np.isnan(read_table(table.path, gaps=["Q2,Q7=9"]).numbers([0, 1])).sum() == 4
    for gap in ("Q22=9", "Q7,Q22=9"):
        with pytest.raises(SsacError, match="no column is named 'Q22'"):
            read_table(table.path, gaps=[gap]).check_gaps()


def test_a_code_for_all_columns_is_told_where_it_looks_like_a_value(saved):
    table = read_table(saved(SCALES), gaps=["9"])
    (guess,) = hide_codes(table, [0, 1], table.numbers([0, 1]), [])
    assert guess.taken.startswith("9 is a gap in Q7 too")


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["25%", "", "24", "26%"], "'25%' in row 2, but '24' in row 4"),
        (["¥3900", "$25", "23"], "'$25' in row 3, but '¥3900' in row 2"),
        (["63.8", "72,8", "79.4", "1.5", "2.5"], "'72,8' has another decimal mark than '63.8' in row 2"),
    ],
)
def test_numbers_of_two_kinds_in_a_column_get_a_question(cells, message, saved, refusal):
    assert message in refusal(saved("id;x\n" + "".join(f"p{row};{cell}\n" for row, cell in enumerate(cells))))


def test_a_missing_sign_that_changes_nothing_is_no_question():
    table = Table.of({"share": ["25%", "0", "NA"], "cost": ["$25", "24", "¥0"]})
    assert table.numbers([0, 1])[:2].tolist() == [[0.25, 25], [0, 24]]


@pytest.mark.parametrize(
    ("end", "remedy"),
    [
        ("Mean (SD),12.5 (2.0),77.0 (22.4),\n", "--skip-rows 23;"),
        (",,,\nSummary,,,\narm,,n,\nA,,11,\nB,,10,\n", "--skip-rows 23-27;"),
        ("p21,n.d.,n.d.,A\n", "--gap"),
    ],
)
def test_a_summary_that_was_taken_as_data_is_told_how_to_go(end, remedy, saved, refusal):
    assert remedy in refusal(saved(CLINIC + end))


def test_a_legend_beside_the_table_is_no_data(saved):
    ends = [",,Legend,,more", ",,A,active,1", ",,B,placebo,2", *[",,,,1"] * 19]
    table = read_table(saved("".join(f"{row}{end}\n" for row, end in zip(CLINIC.splitlines(), ends, strict=True))))
    kinds = guess_kinds(table, {})
    assert [kind.name for kind in kinds[3:]] == ["nominal", "empty", "note", "note", "numeric"]
    assert "beyond an empty column in Legend, column 7" in told(kind_guesses(table, kinds, range(8)))


def test_counts_of_the_words_title_and_abstract_are_no_citations(saved):
    attributes = "".join(f"@attribute {word} numeric\n" for word in ("title", "abstract", "doi"))
    table = read_table(saved(f"@relation r\n{attributes}@data\n{{0 1}}\n{{1 2,2 1}}\n", "a.arff"))
    assert subject_columns(table) == [] and details_among(table, [0, 1, 2]) == ({}, [])


def test_codes_and_slips_are_found_far_down_among_many_counts(saved):
    counts = np.random.default_rng(0).integers(1, 6, (500, 600)).astype(str).astype(object)
    names = [f"q{j}" for j in range(600)]
    counts[-1, 3], counts[:, 590], names[300] = "often", ["0" + cell for cell in counts[:, 590]], "region_id"
    table = read_table(saved("\n".join(map(",".join, [names, *counts]))))
    others = {j: kind for j, kind in enumerate(column_kinds(table)) if kind != "numeric"}
    assert others == dict.fromkeys([3, 300, 590], "nominal")
