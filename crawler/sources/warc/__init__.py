"""WARC files as a source: list every capture, choose one for each URL, and parse only those."""

from crawler.sources.warc.source import WarcFile

__all__ = ["WarcFile"]
