"""The R code that reads a long form into mice."""

from ssac.datasets.tables.csv_writer import separator_for
from ssac.datasets.tables.formats import DELIMITED_EXTENSIONS, LABELLED_EXTENSIONS
from ssac.workflows.long_form import OWN_COLUMNS, LongForm

# readxl would judge a column by its first thousand cells, which may all be gaps.
_EXCEL = "as.data.frame(readxl::read_excel({}, guess_max = 1048576))"
_JSON_LINES = "jsonlite::stream_in(file({}), verbose = FALSE)"
_READERS = {
    ".xlsx": _EXCEL,
    ".xlsm": _EXCEL,
    ".parquet": "as.data.frame(arrow::read_parquet({}))",
    ".arff": "foreign::read.arff({})",
    ".json": "jsonlite::fromJSON({})",
    ".jsonl": _JSON_LINES,
    ".ndjson": _JSON_LINES,
    ".sav": "haven::read_sav({})",
    ".zsav": "haven::read_sav({})",
    ".dta": "haven::zap_missing(haven::read_dta({}))",
}


def mids_code(form: LongForm) -> str:
    """Statements that leave mice's object in `imp`, with NA for every gap and a factor for every nominal column."""
    name = '"{}"'.format(str(form.out).replace("\\", "\\\\").replace('"', '\\"'))
    read = _read_csv(form, name) if form.extension in DELIMITED_EXTENSIONS else _READERS[form.extension].format(name)
    is_labelled, lines = form.extension in LABELLED_EXTENSIONS, [f"long <- {read}"]
    if nominal := _nominal_places(form):
        # The typed formats may spell a gap in text as "", which R would take for a level.
        factor = f'function(x) factor({"haven::as_factor(x)" if is_labelled else "x"}, exclude = c(NA, ""))'
        lines.append(f"nominal <- c({nominal}); long[nominal] <- lapply(long[nominal], {factor})")
    arguments = 'as.data.frame(haven::zap_labels(long)), .imp = "mice_imp", .id = "mice_id"' if is_labelled else "long"
    return "; ".join([*lines, f"imp <- mice::as.mids({arguments})"])


def _read_csv(form: LongForm, name: str) -> str:
    separator = separator_for(form.data.table, form.extension)
    options = [] if separator == "," else ['sep = "{}"'.format(separator.replace("\t", "\\t"))]
    options += ['dec = ","'] * (form.data.table.decimal == ",") + ['na.strings = ""'] * (not form.mark)
    return f"read.csv({', '.join([name, *options])})"


def _nominal_places(form: LongForm) -> str:
    """Such as "3, 5:8". Positions, since R and some formats change names."""
    written = [j for j, column in enumerate(form.data.table.columns) if column.is_written]
    nominal = set(form.data.roles.of_kind("nominal"))
    places = {place for place, j in enumerate(written, len(OWN_COLUMNS) + 1) if j in nominal}
    firsts, lasts = (sorted(place for place in places if place + step not in places) for step in (-1, 1))
    return ", ".join(f"{a}:{b}" if a < b else str(a) for a, b in zip(firsts, lasts, strict=True))
