"""A smoke test in the system's Firefox, driven by WebDriver BiDi."""

import json
import shutil
import subprocess

import pytest
from helpers import link, page
from waiting import PATIENCE, until
from web_server import PIXEL, serving_site
from websockets.sync.client import connect

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
DOWN, ENTER = "\ue015", "\ue007"
FERRY = '<img src="/boat.gif"><p>It leaves at noon.<script>document.title = localStorage.length</script>'
FILES = {
    "index.html": page("Home", link("ferry.html", "times")),
    "ferry.html": page("Ferry", FERRY),
    "boat.gif": PIXEL,
}


class Tab:
    def __init__(self, socket):
        self._socket = socket
        self._call("session.new", capabilities={})
        self._context = self._call("browsingContext.create", type="tab")["result"]["context"]

    def _call(self, method, **parameters):
        self._socket.send(json.dumps({"id": 1, "method": method, "params": parameters}))
        return json.loads(self._socket.recv(timeout=PATIENCE))

    def goto(self, url):
        self._call("browsingContext.navigate", context=self._context, url=url, wait="complete")

    def type(self, keys):
        actions = [{"type": move, "value": key} for key in keys for move in ("keyDown", "keyUp")]
        self._call(
            "input.performActions",
            context=self._context,
            actions=[{"type": "key", "id": "keys", "actions": actions}],
        )

    def is_true(self, expression):
        target = {"context": self._context}
        answer = self._call("script.evaluate", expression=expression, target=target, awaitPromise=False)
        return answer.get("result", {}).get("result", {}).get("value") is True

    def comes_true(self, expression):
        return until(lambda: self.is_true(expression))


@pytest.fixture
def firefox(tmp_path):
    if not FIREFOX:
        pytest.skip("needs firefox on the PATH")
    (profile := tmp_path / "profile").mkdir()
    (profile / "user.js").write_text('user_pref("network.dns.disabled", true);')  # it calls no one
    command = [FIREFOX, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            address = next(line.split()[-1] for line in process.stderr if "BiDi listening" in line)
            with connect(f"{address}/session", proxy=None) as socket:
                yield Tab(socket)
        finally:
            process.terminate()


def test_searching_opening_and_comparing(firefox, tmp_path):
    with serving_site(tmp_path, FILES) as server:
        firefox.goto(server.address)
        assert firefox.comes_true("document.activeElement.name === 'q'")
        firefox.type("noon")
        assert firefox.comes_true("document.querySelector('mark')?.textContent === 'noon'")
        firefox.type(DOWN + ENTER)
        assert firefox.comes_true("document.title === '0' && document.images[0].naturalWidth === 1")
        firefox.goto(f"{server.address}/compare?q=times")
        assert firefox.comes_true("document.querySelector('.slopes svg').clientHeight > 0")
