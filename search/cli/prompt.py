"""The interactive prompt, which also reads queries from a pipe."""

import signal
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from crawler.base.errors import InlinkError
from search.cli.display import show_comparison, show_lines, show_results
from search.cli.inventory import show_sources
from search.cli.pager import show_page
from search.cli.terminal import print_json, tell
from search.comparison import compare, contrasts_of
from search.engine import SORTS, Engine
from search.inventory import list_sources
from search.results import Hit, Results
from search.scoring.models import DEFAULT_MODEL, MODELS
from search.weights import WeightChanges

HELP = """\
Type words to search. "a phrase", +needed, -unwanted, prefix*, title:word,
anchor:word, site:host, path:folder, in:source, lang:de, after:2020 and
before:2020-06-01 can be mixed. Tab completes.

  :next, or Enter      the next page of hits
  :prev                the page before
  :show [N|ID]         read a hit's section, or a page, here
  :open [N]            open hit N in the browser
  :compare [WORDS]     the rankings with and without anchor text
  :without NAME        or else without pagerank, or semantic
  :explain [N|WORDS]   what the scores are made of
  :anchors on|off      use anchor text
  :pagerank on|off     use the link score
  :semantic on|off     use meaning, if the index has vectors
  :correct on|off      mend typos and complete beginnings
  :all on|off          list versions, translations and replies one by one
  :sort score|date     the best first, or the newest
  :model NAME          score by bm25f, bm25 or tfidf
  :sources             what the index holds
  :help                this text
  :quit, or Ctrl-D     leave"""
_AS_TYPED = ":correct off"


@dataclass
class Session:
    engine: Engine
    limit: int = 10
    anchors: bool = True
    pagerank: bool = True
    model: str = DEFAULT_MODEL
    weights: WeightChanges = None
    explain: bool = False
    as_json: bool = False
    correct: bool = True
    one_line: bool = False
    start: int = 0  # the offset of each query's first page
    all: bool = False
    sort: str = SORTS[0]
    semantic: bool = True
    without: str = "anchors"
    query: str = ""
    offset: int = 0

    def run(self) -> None:
        interactive = sys.stdin.isatty()
        if interactive:
            from search.cli.line_editor import typed_lines

            signal.signal(signal.SIGINT, signal.default_int_handler)
            tell(f"{self.engine.index.size:,} pages. Type a query, or :help.")
            lines = typed_lines(lambda text: self.engine.suggest(text), list(self._commands()), self._prompt)
        else:
            lines = _piped_lines()
        for line in lines:
            if line in (":quit", ":q", ":exit"):
                return
            try:
                self.answer(line or (":next" if interactive and self.query else ""))
            except InlinkError as error:
                tell(str(error))
            except KeyboardInterrupt:  # as in a shell, this ends the command and not the session
                if not interactive:
                    raise
                print()
            sys.stdout.flush()

    def _prompt(self) -> str:
        off = [name for name in ("anchors", "pagerank", "semantic", "correct") if not getattr(self, name)]
        return f"inlink (no {', no '.join(off)})> " if off else "inlink> "

    def answer(self, line: str) -> None:
        name, _, argument = line.partition(" ")
        if name[:1] == ":" and name[1:].isalpha():
            commands = self._commands()
            chosen = [command for command in commands if command.startswith(name.lower())]
            if not chosen:
                raise InlinkError(f"there is no command {name}; see :help")
            commands[chosen[0]](argument.strip())
        elif line:
            self._start(line)
            self._show(self.explain)

    def _commands(self) -> dict[str, Callable[[str], None]]:
        """A beginning that several of them share means the first."""
        return {
            ":next": self._next,
            ":open": self._open,
            ":compare": self._compare,
            ":explain": self._explain,
            ":anchors": lambda state: self._switch("anchors", state),
            ":pagerank": lambda state: self._switch("pagerank", state),
            ":correct": lambda state: self._switch("correct", state),
            ":prev": self._previous,
            ":model": self._model,
            ":show": self._read,
            ":sources": self._sources,
            ":all": lambda state: self._switch("all", state),
            ":sort": self._sort,
            ":semantic": lambda state: self._switch("semantic", state),
            ":without": self._without,
            ":help": lambda _: print(HELP),
        }

    def _start(self, query: str) -> None:
        """Take a new query, or keep the last if none is given."""
        if query:
            self.query, self.offset = query, self.start
            self.engine = self.engine.refreshed()
        if not self.query:
            raise InlinkError("search for something first")

    def _search(self, offset: int, limit: int, explain: bool = False) -> Results:
        return self.engine.search(
            self.query,
            limit,
            self.anchors,
            self.pagerank,
            offset=offset,
            explain=explain,
            correct=self.correct,
            model=self.model,
            weights=self.weights,
            fold=not self.all,
            sort=self.sort,
            semantic=self.semantic,
        )

    def _show(self, explain: bool, only: int | None = None) -> None:
        results = (
            self._search(only - 1, 1, explain) if only else self._search(self.offset, self.limit, explain)
        )
        if self.as_json:
            print_json(results.to_json(), one_line=True)
        elif self.one_line:
            show_lines(results)
        else:
            show_results(results, _AS_TYPED)

    def _next(self, _: str) -> None:
        self._start("")
        if self._search(self.offset, 1).hits:  # or one more :prev would be needed for each Enter past the end
            self.offset += self.limit
        self._show(self.explain)

    def _previous(self, _: str) -> None:
        self._start("")
        if not self.offset:
            raise InlinkError("these are the first hits")
        self.offset = max(self.offset - self.limit, 0)
        self._show(self.explain)

    def _hit(self, number: str, command: str) -> Hit:
        """The hit with this rank, or else the first that is shown."""
        self._start("")
        rank = _rank(number) if number else self.offset + 1
        hits = self._search(rank - 1, 1).hits if rank else []
        if not hits:
            raise InlinkError(
                f"there is no hit {number or rank}; give the number beside one, as in {command} 2"
            )
        return hits[0]

    def _open(self, number: str) -> None:
        import webbrowser

        if not webbrowser.open(url := self._hit(number, ":open").url):
            raise InlinkError(f"found no browser; the address is {url}")

    def _read(self, argument: str) -> None:
        reference = (
            argument if argument and not argument.isdecimal() else self._hit(argument, ":show").reference
        )
        show_page(self.engine, reference, self.as_json, one_line=True)

    def _sources(self, _: str) -> None:
        self.engine = self.engine.refreshed()
        show_sources(list_sources(self.engine.index), self.as_json, one_line=True)

    def _compare(self, query: str) -> None:
        self._start(query)
        comparison = compare(
            self.engine,
            self.query,
            self.limit,
            self.pagerank,
            model=self.model,
            weights=self.weights,
            correct=self.correct,
            without=self.without,
            semantic=self.semantic,
        )
        if self.as_json:
            print_json(comparison.to_json(), one_line=True)
        else:
            show_comparison(comparison, _AS_TYPED)

    def _explain(self, argument: str) -> None:
        if argument in ("on", "off"):
            self._switch("explain", argument)
        else:
            self._start("" if _rank(argument) else argument)
            self._show(explain=True, only=_rank(argument))

    def _switch(self, setting: str, state: str) -> None:
        if state.lower() not in ("on", "off"):
            raise InlinkError(f"say :{setting} on or :{setting} off")
        setattr(self, setting, state.lower() == "on")
        self._changed(f"{setting} {state.lower()}")

    def _model(self, name: str) -> None:
        if name.lower() not in MODELS:
            raise InlinkError(f"the model is {self.model}; say :model and one of {', '.join(MODELS)}")
        self.model = name.lower()
        self._changed(f"model {self.model}")

    def _without(self, name: str) -> None:
        if name.lower() not in (contrasts := contrasts_of(self.engine)):
            raise InlinkError(f"say :without and one of {', '.join(contrasts)}")
        self.without = name.lower()
        tell(f":compare now leaves out {contrasts[self.without]}")

    def _sort(self, order: str) -> None:
        if order.lower() not in SORTS:
            raise InlinkError(f"say :sort {' or :sort '.join(SORTS)}")
        self.sort = order.lower()
        self._changed(f"sorted by {self.sort}")

    def _changed(self, news: str) -> None:
        tell(news)
        if self.query and sys.stdin.isatty():  # a script gets one answer for each query, no more
            self.offset = 0
            self._show(self.explain)


def _rank(text: str) -> int | None:
    return int(text) if text.isdecimal() and len(text) < 10 else None


def _piped_lines() -> Iterator[str]:
    return (line.strip().lstrip("\ufeff") for line in sys.stdin)
