"""The command line: parse, call the library, print."""

import atexit
import gc
import logging
import os
import sys

import gritner
from gritner.cli import printing
from gritner.cli.parsing import Command, run_command
from gritner.errors import GritnerError, on_command_line
from gritner.progress import log
from gritner.storage import stopping_cleanly

COMMANDS = [
    Command(gritner.tag),
    Command(gritner.link),
    Command(gritner.repair),
    Command(gritner.score, printing.scores),
    Command(gritner.convert),
    Command(gritner.review),
    Command(gritner.corrupt),
    Command(gritner.describe, printing.damage),
    Command(gritner.index),
    Command(gritner.search, printing.hits),
    Command(gritner.train),
    Command(gritner.harden),
    Command(gritner.compare, printing.comparison),
    Command(gritner.sample),
    Command(gritner.noise_matrix, printing.noise_matrix),
    Command(gritner.audit, defaults={"output": "-"}),
    Command(gritner.merge),
    Command(gritner.label),
    Command(gritner.probe, printing.study),
    Command(gritner.serve),
    Command(gritner.tag_shards),
]


def main() -> None:
    # Libraries make most of the objects, and those stay, so searching them for garbage is wasted.
    gc.set_threshold(10_000)
    atexit.register(gc.freeze)
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    try:
        with on_command_line(), stopping_cleanly():
            run_command(COMMANDS, sys.argv[1:])
            sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except KeyboardInterrupt:
        sys.exit(130)
    except (GritnerError, OSError) as error:
        print(f"gritner: {error}", file=sys.stderr)
        sys.exit(2)
    sys.exit(0)
