"""Line editing, history and completion for the prompt."""

import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from prompt_toolkit import PromptSession
from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document
from prompt_toolkit.history import FileHistory, History, InMemoryHistory

from search.cli.terminal import plain

Suggest = Callable[[str], list[str]]


class _Completer(Completer):
    def __init__(self, suggest: Suggest, commands: list[str]) -> None:
        self._suggest, self._commands = suggest, commands

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterable[Completion]:
        text = document.text_before_cursor
        if text.startswith(":") and " " not in text:
            choices = [command for command in self._commands if command.startswith(text)]
        else:
            text = text.partition(" ")[2] if text.startswith(":") else text
            choices = self._suggest(text)
        return [Completion(plain(choice), -len(text)) for choice in choices]


def _history() -> History:
    """Kept between sessions, for this user's eyes only."""
    path = Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local" / "state") / "inlink" / "history"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(0o600)
    except OSError:
        return InMemoryHistory()
    return FileHistory(path)


def typed_lines(suggest: Suggest, commands: list[str], prompt: Callable[[], str]) -> Iterator[str]:
    """Lines until Ctrl-D. Ctrl-C drops the line being typed."""
    editor: PromptSession[str] = PromptSession(
        history=_history(), completer=_Completer(suggest, commands), complete_while_typing=False
    )
    while True:
        try:
            yield editor.prompt(prompt()).strip()
        except KeyboardInterrupt:
            continue
        except EOFError:
            return
