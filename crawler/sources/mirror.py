"""What folders and ZIM files have in common: their pages are files, known by their paths."""

import os
from pathlib import Path

from crawler import urls
from crawler.sources.source import Originals, Source
from crawler.urls import Place


class Mirror(Source):
    originals = Originals.FILES
    ids_are_paths = True
    own_options = frozenset({"base_url"})

    @property
    def address(self) -> str:
        return self.options.base_url or self.root_url

    @property
    def root_url(self) -> str:
        return Path(self.location).as_uri().removesuffix("/") + "/"

    def key_prefixes(self, path: str) -> list[str]:
        place = self.place_of(urls.escape_path(path), self.root_url)
        return [urls.key(url) for url in (place.url, place.web) if url]

    def place_of(self, location: str, root_url: str) -> Place:
        top, slash, rest = location.partition("/")
        if self.options.base_url:
            web = self.options.base_url + location
        elif slash and (host := urls.host_of_folder(top)):
            web = f"http://{host}/{rest}"
        elif host := urls.host_of_folder(os.path.basename(self.location)):
            web = f"http://{host}/{location}"
        else:
            web = ""
        return Place(root_url + location, web, root_url)
