"""Playwright goes on as soon as a new page has begun, which is before its script listens."""

from playwright.sync_api import expect
from waiting import until


def arrives(tab, url):
    expect(tab).to_have_url(url)
    tab.wait_for_load_state()


def follow(link):
    """Click a link, and wait for the whole page that it leads to or swaps in."""
    with link.page.expect_navigation():
        link.click()


def until_seen(tab, condition):
    """Playwright hears of requests and frames only while it is being called."""
    return until(lambda: tab.wait_for_timeout(1) or condition())
