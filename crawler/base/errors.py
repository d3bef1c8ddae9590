"""The errors that inlink raises on purpose."""


class InlinkError(Exception):
    """A fault that the user can mend. The message names the cause and the remedy in one line."""


class DamagedIndex(InlinkError):
    def __init__(self, fault: str) -> None:
        super().__init__(fault)

    def __str__(self) -> str:
        return f"the index is damaged: {self.args[0]}; rebuild it with `inlink crawl SOURCE --replace`"


class MissingExtra(InlinkError):
    def __init__(self, feature: str, extra: str) -> None:
        super().__init__(feature, extra)

    def __str__(self) -> str:
        feature, extra = self.args
        return f'{feature} needs an extra; install it with `pip install "inlink[{extra}]"`'


class Refused(Exception):
    """One page cannot be taken. The message is the reason under which the skip is counted."""
