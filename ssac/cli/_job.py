"""The options of a labelling job, which `label` and `review` share."""

from functools import wraps
from typing import Any

import click

from ssac.cli._options import labels_option, vectors_option

subject_option = click.option(
    "--subject",
    metavar="COLUMN",
    help="Whose each row is, or none. A subject's label counts once. [default: a repeated id]",
)
_OPTIONS = [
    click.option("--target", metavar="COLUMN", help="The column of labels. A blank or ? is no label."),
    labels_option,
    subject_option,
    click.option(
        "--classes",
        multiple=True,
        metavar="CLASSES",
        help="Names to predict text from, even with no label: a,b,c, or NAME=DESCRIPTION, or a file. Repeatable.",
    ),
    click.option(
        "--text-model", default="auto", metavar="MODEL", help="words, a folder or a name. [default: all-MiniLM-L6-v2]"
    ),
    click.option(
        "--positive", metavar="CLASS", help="Screening: suggest first the rows likeliest to be of this class."
    ),
    click.option(
        "--keywords", multiple=True, metavar="TEXT", help="Phrases that order the rows until one is found: a,b."
    ),
    click.option(
        "--audit", type=click.IntRange(1), metavar="N", help="Mark N random rows to label, which measure the accuracy."
    ),
    click.option(
        "--deduplicate/--no-deduplicate",
        default=True,
        help="Find citations that are copies of one paper. [default: on]",
    ),
    vectors_option,
]
_NAMES = "target", "labels_file", "positive", "keywords", "classes", "text_model", "audit", "deduplicate", "subject"


def job_options(function: Any) -> Any:
    """The command gets them as `job`, the arguments of a `JobOptions`. That class is slow to import."""

    @wraps(function)
    def with_job(**options: Any) -> Any:
        job = {name: options.pop(name) for name in _NAMES}
        if job["target"] is None and not job["classes"]:
            raise click.UsageError("Missing option '--target'.")
        return function(job=job | {"audit": job["audit"] or 0}, **options)

    for option in reversed(_OPTIONS):
        with_job = option(with_job)
    return with_job
