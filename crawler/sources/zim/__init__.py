"""ZIM files, in which Kiwix ships whole sites, as a source."""

from crawler.sources.zim.source import ZimFile

__all__ = ["ZimFile"]
