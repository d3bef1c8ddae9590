"""What the text of a link says about its target."""

from crawler.store.layout import read_label

# Link texts that say nothing about their target.
_GENERIC = frozenset(
    "here|click here|see here|this|this page|this link|link|more|read more|learn more|see more|continue|"
    "continue reading|details|next|next page|prev|previous|previous page|back|go back|up|top".split("|")
)


def telling_label(label: str) -> tuple[str, str]:
    """An anchor's text, empty if it is only filler such as "click here", and its fragment."""
    text, fragment = read_label(label)
    plain = text.strip(" .…:«»‹›<>←→[]").lower()
    return "" if plain in _GENERIC and not (fragment and fragment.endswith(plain)) else text, fragment
