"""The SDK's own client drives `inlink mcp`."""

import asyncio
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import COMMAND, environment, page, write_site
from mcp import Client, StdioServerParameters

import search

LONG = "".join(f"<p>Entry {number} of the log.</p>" for number in range(900))


async def converse():
    command, *arguments = [*COMMAND, "mcp", "--index", str(Path("index").resolve())]
    async with Client(StdioServerParameters(command=command, args=arguments, env=environment())) as client:

        async def call(tool, **arguments):
            result = await client.call_tool(tool, arguments)
            return result.content[0].text if result.is_error else result.structured_content

        tools = (await client.list_tools()).tools
        assert [tool.name for tool in tools] == ["search", "read", "sources"]
        assert all(tool.annotations.read_only_hint for tool in tools)

        found = await call("search", query="owl bout", limit=1)
        [hit] = found["hits"]
        assert (hit["id"], hit["section"], found["note"]) == ("a.html", "At night", "searched for: owl boat")
        section = await call("read", id=hit["id"], fragment=hit["fragment"])
        assert (section["text"], section["next_offset"]) == ("## At night\n\nThe owl boat leaves.\n", None)

        parts = [await call("read", id="log.html")]
        while parts[-1]["next_offset"]:
            parts.append(await call("read", id="log.html", offset=parts[-1]["next_offset"]))
        assert len(parts) == 3
        assert all(len(part["text"]) <= 8000 and part["text"].endswith("\n") for part in parts)
        assert (
            "".join(part["text"] for part in parts)
            == search.read(search.Engine.open("index"), "log.html").markdown
        )

        assert "no page nope.html" in await call("read", id="nope.html")
        assert "limit" in await call("search", query="owl", limit=0)

        search.add(write_site(Path("more"), {"b.html": page("Owls")}), "index", processes=1)
        assert [each["name"] for each in (await call("sources"))["sources"]] == ["site", "more"]
        assert [hit["id"] for hit in (await call("search", query="owl in:more"))["hits"]] == ["more/b.html"]
        assert await call("read", id="a.html#night") == section | {"id": "site/a.html"}


def test_an_assistant_searches_reads_and_follows_a_refresh():
    ferry = page("Ferry", "<p>By day.</p><h2 id=night>At night</h2><p>The owl boat leaves.</p>")
    search.build(
        write_site(Path("site"), {"a.html": ferry, "log.html": page("Log", LONG)}), "index", processes=1
    )
    asyncio.run(converse())


@pytest.mark.parametrize(
    ("module", "extra", "arguments"),
    [("mcp", "mcp", ["mcp"]), ("distributed", "dask", ["crawl", ".", "--scheduler", "127.0.0.1:1"])],
)
def test_a_missing_extra_names_the_command_that_installs_it(module, extra, arguments):
    without = (
        f"import sys; sys.modules['{module}'] = None; from search.cli.main import main; sys.exit(main())"
    )
    command = [sys.executable, "-c", without, *arguments]
    done = subprocess.run(command, env=environment(), capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert f'pip install "inlink[{extra}]"' in done.stderr
