"""Tantivy and Whoosh, fed the text that inlink extracted: title and body, stemmed, any word matching.

The title gets no boost: with one, both ranked worse.
"""

import re
import shutil
from collections.abc import Iterator
from pathlib import Path

import tantivy
import whoosh.index
from whoosh import fields, qparser
from whoosh.analysis import StemmingAnalyzer

from benchmarks.queries import plain_text
from indexer.read.index import Index


def _documents(index: Index, anchors: bool, hosts: bool = False) -> Iterator[dict[str, str]]:
    for page in range(index.size):
        title, body = plain_text(index, page)
        document = {"id": index.ids[page], "title": title, "body": body}
        if anchors:  # once for each page that uses it
            document["anchor"] = "\n".join(
                f"{anchor.text}\n" * len(anchor.sources) for anchor in index.anchors(page)
            )
        if hosts:
            document["host"] = index.pages.hosts[index.pages.host[page]]
        yield document


def _searched(anchors: bool) -> list[str]:
    return ["title", "body", "anchor"] if anchors else ["title", "body"]


def _words(query: str) -> str:
    """Without the punctuation and capitals that a peer would take for its own syntax."""
    return " ".join(re.findall(r"\w+(?:\.\w+)*", query.lower()))


def _emptied(folder: Path) -> str:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    return str(folder)


class Tantivy:
    def __init__(self, source: Index, folder: Path, anchors: bool = False, large: bool = False) -> None:
        """A `large` index also has a field for hosts, and is built only if it is not there yet."""
        builder = tantivy.SchemaBuilder()
        builder.add_text_field("id", stored=True, tokenizer_name="raw")
        for name in _searched(anchors):
            builder.add_text_field(name, stored=name != "anchor", tokenizer_name="en_stem")
        if large:
            builder.add_text_field("host", tokenizer_name="raw", index_option="basic")
        self._schema, self._fields = builder.build(), _searched(anchors)
        finished = folder / "finished"
        if large and finished.exists():
            self._index = tantivy.Index.open(str(folder))
        else:
            self._index = tantivy.Index(self._schema, _emptied(folder))
            self._fill(_documents(source, anchors, hosts=large))
            finished.touch()
        self._searcher = self._index.searcher()

    def _fill(self, documents: Iterator[dict[str, str]]) -> None:
        # One thread and a large buffer give the fewest segments, which is what searches fastest.
        writer = self._index.writer(3_000_000_000, 1)
        for document in documents:
            writer.add_document(tantivy.Document(**document))
        writer.commit()
        writer.wait_merging_threads()
        self._index.reload()

    def _parsed(self, text: str) -> tantivy.Query:
        return self._index.parse_query_lenient(text, self._fields)[0]

    def _best(self, query: tantivy.Query, count: int = 10) -> list[tantivy.Document]:
        hits = self._searcher.search(query, count, count=False).hits  # without a count it can skip postings
        return [self._searcher.doc(place) for _, place in hits]

    def _snippets(self, query: tantivy.Query) -> list[str]:
        cutter = tantivy.SnippetGenerator.create(self._searcher, query, self._schema, "body")
        return [cutter.snippet_from_doc(document).to_html() for document in self._best(query)]

    def ids(self, text: str, count: int = 10) -> list[str]:
        return [document["id"][0] for document in self._best(self._parsed(_words(text)), count)]

    def snippets(self, text: str) -> list[str]:
        # To Tantivy a name with "_" is a phrase, which ranks better but is slower.
        return self._snippets(self._parsed(_words(text).replace("_", " ")))

    def phrase_snippets(self, text: str) -> list[str]:
        return self._snippets(self._parsed(f'"{_words(text)}"'))

    def site_snippets(self, text: str) -> list[str]:
        """For words that are followed by `site:HOST`."""
        words, _, host = text.partition(" site:")
        return self._snippets(self._parsed(f'+({_words(words)}) +host:"{host}"'))


class Whoosh:
    def __init__(self, source: Index, folder: Path, anchors: bool = False) -> None:
        texts = {
            name: fields.TEXT(StemmingAnalyzer(), stored=name != "anchor") for name in _searched(anchors)
        }
        schema = fields.Schema(id=fields.ID(stored=True), **texts)
        index = whoosh.index.create_in(_emptied(folder), schema)
        with index.writer(limitmb=1024) as writer:
            for document in _documents(source, anchors):
                writer.add_document(**document)
        self._searcher = index.searcher()
        self._parser = qparser.MultifieldParser(list(texts), schema, group=qparser.OrGroup)

    def ids(self, text: str) -> list[str]:
        return [hit["id"] for hit in self._searcher.search(self._parser.parse(_words(text)), limit=10)]

    def snippets(self, text: str) -> list[str]:
        hits = self._searcher.search(self._parser.parse(_words(text)), limit=10)
        return [hit.highlights("body", top=1) for hit in hits]
