"""A live site as a source. Each policy has a file of its own, and `crawl` is the loop that applies them."""

from crawler.sources.live.source import LiveSite

__all__ = ["LiveSite"]
