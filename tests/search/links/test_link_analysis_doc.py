"""Runs the commands of docs/link-analysis.md, and compares their output with what it shows."""

import re
import shlex
from argparse import ArgumentParser
from pathlib import Path

from helpers import ROOT, inlink

from search.cli.commands import graph, hits, rank

DOC = (ROOT / "docs" / "link-analysis.md").read_text("utf-8")


def test_the_examples_print_what_is_shown(demo_index):
    Path("inlink-index").symlink_to(demo_index)
    sessions = "".join(re.findall(r"```console\n(.*?)```", DOC, re.DOTALL))
    examples = re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", sessions, re.MULTILINE)
    assert len(examples) >= 6
    for command, shown in examples:
        program, *arguments = shlex.split(command)
        if program == "cat":
            Path(*arguments).write_text(shown)
            continue
        # A line of dots stands for any number of lines.
        pattern = "(?:.*\n)*".join(map(re.escape, shown.split("...\n")))
        printed = inlink(*arguments).stdout
        assert re.fullmatch(pattern, printed.lstrip("\n")), f"{command}\n{printed}"


def test_every_option_is_documented():
    parser = ArgumentParser(conflict_handler="resolve", add_help=False)
    for command in rank, hits, graph:
        command.configure(parser)
    assert [option for option in re.findall(r"--\w+", parser.format_usage()) if option not in DOC] == []
