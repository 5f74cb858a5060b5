"""The `textseg` command. Each subcommand imports what it needs when it runs, so help is instant."""

import argparse
import sys
from collections.abc import Sequence
from importlib.metadata import version

from textseg import InputError
from textseg_app.cli import batch, models, pacs, segment, serve, training

BAD_INPUT, INTERRUPTED = 2, 130


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="textseg",
        description="Segment the findings that a prompt or a report names. "
        "Research software, not a medical device.",
    )
    parser.add_argument("--version", action="version", version=f"textseg {version('textseg')}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in (segment, batch, serve, training, models, pacs):
        module.register(commands)
    options = parser.parse_args(arguments)
    try:
        options.run(options)
    except InputError as error:
        print(f"textseg: {error}", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED
    return 0
