"""A manual's contents list, merged from what each of its pages shows of it. Pure."""

from collections.abc import Iterator
from dataclasses import dataclass

from yarl import URL

from quotewire_ingest.web.links import Link, Region
from quotewire_ingest.web.pages import Page
from quotewire_ingest.web.scope import names_a_manual
from quotewire_ingest.web.urls import is_below

MAX_LEVEL = 2
_MAX_ENTRIES = 20_000


@dataclass
class Entry:
    url: URL
    key: str
    level: int  # 0 for the page where the manual was entered.
    menu: tuple[str, ...] = ()
    guessed: bool = False  # From an ordinary link, for want of a contents list.
    following: "Entry | None" = None

    def __repr__(self) -> str:
        return f"Entry({self.url}, level={self.level})"


def manual_root(page: Page) -> URL:
    """The folder that holds the manual of which this page is part."""
    if page.manual_home is not None:
        return page.manual_home
    parts = page.url.parts[1:]
    for index, part in enumerate(parts):
        if names_a_manual(part) and "." not in part:
            return page.url.origin().joinpath(*parts[: index + 1])
    root = page.url.with_query(None).parent
    # `/guide/` is a page as often as a folder, so widen to what the contents list spans.
    listed = page.links_in(Region.CONTENTS) or page.links_in(Region.SIDEBAR)
    on_host = [link.url for link in listed if link.depth and is_below(link.url, root.origin())]
    while root.parent != root and 2 * sum(is_below(url, root) for url in on_host) <= len(on_host):
        if not on_host:
            break
        root = root.parent
    return root


class Contents:
    """Entries in reading order. A new one goes right after the one that it followed on its page."""

    def __init__(self, first_page: Page) -> None:
        self.root = manual_root(first_page)
        self._head = Entry(first_page.url, "", 0)
        self._head.following = Entry(first_page.url, first_page.key, 0)
        self._entries = {first_page.key: self._head.following}
        self._unplaced: Entry | None = self._head.following

    def __iter__(self) -> Iterator[Entry]:
        entry = self._head.following
        while entry is not None:
            yield entry
            entry = entry.following

    def merge(self, entry: Entry, page: Page) -> None:
        """Take in the lists on `page`, which is what `entry` led to."""
        lists = [
            [link for link in page.links_in(region) if link.depth]
            for region in (Region.TABS, Region.CONTENTS)
        ]
        subpages = page.links_in(Region.SUBPAGES)
        if not page.is_generated_manual:
            lists = [self._plain_sidebar(page)]
        for links in lists:
            own = [link.depth or 1 for link in links if link.key in (entry.key, page.key)]
            # A list that starts below the top, or omits this page, continues from this page.
            offset = max(0, entry.level - min(own, default=0))
            self._add(links, entry, offset, is_whole=bool(own) and not offset)
        self._add(subpages, entry, entry.level)
        if not subpages and not any(lists):
            self._add(self._guess(entry, page), entry, entry.level, guessed=True)

    def _inside(self, links: list[Link]) -> list[Link]:
        return [link for link in links if is_below(link.url, self.root)]

    def _plain_sidebar(self, page: Page) -> list[Link]:
        for region in (Region.SIDEBAR, Region.NAVIGATION):
            links = self._inside(page.links_in(region))
            listed = [link for link in links if link.depth] or links
            # Fewer are a breadcrumb, or links to the pages before and after.
            if len({link.key for link in listed} - {page.key}) >= (
                2 if region is Region.SIDEBAR else 3
            ):
                return listed
        return []

    def _guess(self, entry: Entry, page: Page) -> list[Link]:
        if entry.level == 0:
            regions = (Region.CONTENT, Region.SIDEBAR, Region.NAVIGATION, Region.HEADER)
            return self._inside(page.links_in(*regions))
        if page.is_generated_manual:
            return []
        return self._inside([link for link in page.links_in(Region.CONTENT) if link.depth])

    def _add(
        self,
        links: list[Link],
        source: Entry,
        offset: int,
        *,
        guessed: bool = False,
        is_whole: bool = False,
    ) -> None:
        previous = source
        for link in links:
            level = offset + max(link.depth, 1)
            menu = (*(source.menu if offset else ()), *link.menu, link.label)
            entry = self._entries.get(link.key)
            if entry is None:
                if len(self._entries) >= _MAX_ENTRIES:
                    return
                entry = self._entries[link.key] = Entry(link.url, link.key, level, menu, guessed)
                entry.following, previous.following = previous.following, entry
            elif entry.guessed and not guessed:
                entry.level, entry.menu, entry.guessed = level, menu, False
                self._move(entry, previous)
            elif entry is self._unplaced and is_whole:
                self._unplaced = None
                self._move(entry, previous)
            elif entry.guessed == guessed:
                entry.level = min(entry.level, level)
            if not guessed or entry.level == level:
                previous = entry

    def _move(self, entry: Entry, previous: Entry) -> None:
        if entry is not previous:
            before = next(other for other in (self._head, *self) if other.following is entry)
            before.following = entry.following
            entry.following, previous.following = previous.following, entry
