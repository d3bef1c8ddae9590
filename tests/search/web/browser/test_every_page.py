"""What must hold on every page."""

import pytest

STAR = "bwl.example/index.html"
PATHS = [
    "/",
    "/?q=brightw",
    "/?q=qqqq",
    "/compare?q=Brightwater",
    f"/why?q=Brightwater&id={STAR}",
    "/links",
    f"/links?id={STAR}",
    "/links?list=pagerank",
    "/links?list=broken&to=town.example/buses.html",
    f"/text?id={STAR}",
    "/nothing",
]


def test_no_page_is_wider_than_a_phone_and_the_logo_keeps_to_one_line(tab, demo):
    tab.set_viewport_size({"width": 340, "height": 700})
    for path in PATHS:
        tab.goto(demo + path)
        assert tab.evaluate("document.documentElement.scrollWidth") <= 340, path
        assert tab.locator(".brand").bounding_box()["height"] < 40


@pytest.mark.parametrize(("width", "scheme"), [(1200, "light"), (390, "dark")])
def test_axe_finds_nothing_serious(tab, demo, accessible, width, scheme):
    tab.set_viewport_size({"width": width, "height": 800})
    tab.emulate_media(color_scheme=scheme)
    for path in PATHS:
        tab.goto(demo + path)
        accessible(tab)
