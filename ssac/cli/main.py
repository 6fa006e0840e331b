"""The `ssac` command."""

import atexit
import gc
import io
import pkgutil
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from ssac.core.errors import SsacError


class Commands(click.Group):
    """Finds a `command` in each module of this package, and turns a user's mistake into one line."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        modules = pkgutil.iter_modules([str(Path(__file__).parent)])
        return sorted(m.name for m in modules if m.name != "main" and not m.name.startswith("_"))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"ssac.cli.{cmd_name}").command if cmd_name in self.list_commands(ctx) else None

    def main(self, *args: Any, **kwargs: Any) -> Any:
        for stream in sys.stdout, sys.stderr:
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(errors="backslashreplace")  # Windows redirects in a code page such as cp1252.
        return super().main(*args, **kwargs)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except SsacError as error:
            raise click.ClickException(str(error)) from None
        except MemoryError:
            raise click.ClickException("Out of memory. Use fewer rows or columns, or a machine with more.") from None
        except BrokenPipeError:
            raise  # Click ends quietly when a reader such as `head` leaves.
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            raise click.ClickException(f"{place}{error.strerror or error}") from None


# CPython keeps its frames in blocks of 16 KB, and frees one whenever it empties. An import that happens to recurse at
# a block's edge then takes a third of a second longer. One oversized frame makes a block with room for all the rest.
Commands.invoke.__code__ = Commands.invoke.__code__.replace(co_stacksize=2**14)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="ssac")
def main() -> None:
    """Learn from very few labels, with semi-supervised attribute clustering."""
    # Searching the libraries' objects for cycles, as they load and again at exit, is a seventh of a small run.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
