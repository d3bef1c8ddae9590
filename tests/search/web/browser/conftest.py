import shutil
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright
from waiting import PATIENCE
from web_server import serving

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]
AXE = Path(sys.prefix, "node_modules/axe-core/axe.min.js")
SERIOUS = """axe.run({ resultTypes: ["violations"] }).then(({ violations }) => violations
  .filter(({ impact }) => impact === "serious" || impact === "critical")
  .map(({ id, nodes }) => `${id}: ${nodes[0].html}`))"""

expect.set_options(timeout=1000 * PATIENCE)


@pytest.fixture(scope="package")
def browser():
    if not CHROMIUM:
        pytest.skip("needs chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE)


@pytest.fixture(scope="package")
def window(browser):
    """Opening one takes longer than most tests."""
    with browser.new_context() as context:
        context.set_default_timeout(1000 * PATIENCE)
        yield context


@pytest.fixture
def tab(window):
    """No script may fail in it, or open a dialog."""
    tab, trouble = window.new_page(), []
    tab.on("pageerror", lambda error: trouble.append(error))
    tab.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
    yield tab
    for opened in window.pages:
        opened.close()
    assert trouble == []


@pytest.fixture(scope="package")
def demo(demo_index):
    with serving(demo_index) as server:
        yield server.address


@pytest.fixture
def accessible():
    """Checks that axe-core finds nothing serious in a tab."""
    if not AXE.exists():
        pytest.skip("needs axe-core: npm install --prefix .venv axe-core")

    def check(tab):
        tab.evaluate(AXE.read_text() + "; null")
        assert tab.evaluate(SERIOUS) == [], tab.url

    return check
