"""`inlink rank`"""

from argparse import ArgumentParser, Namespace

from indexer.reader import Index
from search import commands
from search.pages import best
from search.terminal import print_json, table


def configure(parser: ArgumentParser) -> None:
    commands.add_index(parser)
    commands.add_json(parser)
    commands.add_limit(parser)


def run(options: Namespace) -> None:
    index = Index.open(options.index)
    scores = index["page.pagerank"]
    pages = [
        {"id": index.ids[page], "pagerank": float(scores[page])}
        for page in best(scores, options.limit).tolist()
    ]
    if options.json:
        print_json({"iterations": index.manifest.summary["iterations"], "pages": pages})
    else:
        print(table(("PageRank", "page"), [(f"{page['pagerank']:.6f}", page["id"]) for page in pages]))
