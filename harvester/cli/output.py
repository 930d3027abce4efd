"""Printing. Names come from strangers' repositories, so no terminal escape gets through."""

import json
from collections.abc import Iterable, Sequence

import click

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
_WIDEST_PADDING = 48


def say(line: str = "", aside: bool = False) -> None:
    """An aside goes to standard error."""
    click.echo("".join(letter if letter.isprintable() else " " for letter in line), err=aside)


def print_json(document: object) -> None:
    click.echo(json.dumps(document, indent=1))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]], indent: str = "") -> None:
    lines = [[str(cell) for cell in row] for row in ([header] if header else []) + list(rows)]
    widths = [min(_WIDEST_PADDING, max(map(len, column))) for column in zip(*lines, strict=True)]
    for line in lines:
        say(indent + "  ".join(cell.ljust(width) for cell, width in zip(line, widths, strict=True)).rstrip())


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number} {noun if number == 1 else plural or noun + 's'}"
