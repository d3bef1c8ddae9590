"""`inlink search`"""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from crawler.base.errors import InlinkError
from search.cli import commands
from search.cli.display import show_lines, show_results
from search.cli.terminal import print_json
from search.engine import SORTS, Engine
from search.results import Results
from search.weights import checked_weights


def configure(parser: ArgumentParser) -> None:
    commands.add_words(parser, "the query; without one, open the prompt or read queries from a pipe")
    commands.add_index(parser)
    commands.add_json(parser)
    commands.add_limit(parser)
    add = parser.add_argument
    add("--offset", type=commands.whole_number, default=0, metavar="N", help="pass over this many hits")
    add("--all", dest="fold", action="store_false", help="list versions, translations and replies one by one")
    add("--sort", choices=SORTS, default=SORTS[0], help="the best first (default), or the newest")
    add("--oneline", action="store_true", help="print a line for each hit: id#section, name, URL, snippet")
    parser.add_argument("--no-anchors", dest="anchors", action="store_false", help="leave out anchor text")
    commands.add_no_pagerank(parser)
    commands.add_no_semantic(parser)
    commands.add_no_correct(parser)
    parser.add_argument("--explain", action="store_true", help="show what each score is made of")
    commands.add_model(parser)
    parser.add_argument(
        "--topics", type=Path, metavar="FILE", help="print a TREC run for these `id<TAB>query` lines"
    )


def run(options: Namespace) -> None:
    if options.oneline and (options.json or options.topics or options.explain):
        raise InlinkError("--oneline is a format of its own; leave out --json, --topics and --explain")
    engine, weights = Engine.open(options.index), checked_weights(dict(options.weight))
    switches = options.limit, options.anchors, options.pagerank

    def search(query: str, snippets: bool = True) -> Results:
        return engine.search(
            query,
            *switches,
            offset=options.offset,
            model=options.model,
            weights=weights,
            explain=options.explain,
            correct=options.correct,
            snippets=snippets,
            fold=options.fold,
            sort=options.sort,
            semantic=options.semantic,
        )

    if options.topics:
        from search.evaluation.trec import read_topics, run_lines

        if options.words:
            raise InlinkError("give either words or --topics, not both")
        topics = read_topics(options.topics)
        if options.json:
            print_json({topic: search(query).to_json() for topic, query in topics.items()})
            return
        for topic, query in topics.items():
            for line in run_lines(topic, search(query, snippets=False).hits, f"inlink-{options.model}"):
                sys.stdout.buffer.write(f"{line}\n".encode())  # whatever the locale can spell
    elif not options.words:
        from search.cli.prompt import Session

        Session(
            engine,
            *switches,
            options.model,
            weights,
            options.explain,
            options.json,
            options.correct,
            one_line=options.oneline,
            start=options.offset,
            all=not options.fold,
            sort=options.sort,
            semantic=options.semantic,
        ).run()
    elif options.json:
        print_json(search(options.query).to_json())
    elif options.oneline:
        show_lines(search(options.query))
    else:
        show_results(search(options.query))
