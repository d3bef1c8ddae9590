"""Writes real ZIM files, with libzim's own writer."""

import mimetypes

from libzim.writer import Creator, Hint, Item, StringProvider


class _File(Item):
    def __init__(self, path, content):
        super().__init__()
        self._path, self._content = path, content

    def get_path(self):
        return self._path

    def get_title(self):
        return ""

    def get_mimetype(self):
        return mimetypes.guess_type(self._path)[0] or "text/html"

    def get_contentprovider(self):
        return StringProvider(self._content)

    def get_hints(self):
        return {Hint.FRONT_ARTICLE: False}


def write_zim(path, files, main, redirects=None, cluster_bytes=2**21):
    with Creator(path).config_clustersize(cluster_bytes) as creator:
        creator.set_mainpath(main)
        for name, content in files.items():
            creator.add_item(_File(name, content))
        for name, target in (redirects or {}).items():
            creator.add_redirection(name, "", target, {})
    return path
