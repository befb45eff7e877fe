import re

from tests.support import FULL_SPEED, ROOT, page, read_json_lines

SECTION = (
    '<h2 id="blocking">Blocking code</h2>'
    "<p>A coroutine must not block. Hand such code to a thread with asyncio, and guard what it shares with a lock.</p>"
)


def test_the_manuals_recipe_gives_a_corpus_and_an_answer(site, monkeypatch, capsys):
    site.pages = {"/": page("home", "/threads"), "/threads": page("threads", title="Threads, asyncio", body=SECTION)}
    [recipe] = re.findall(r"```python\n(.*?)```", (ROOT / "docs/retrieval.md").read_text("utf-8"), re.DOTALL)
    monkeypatch.chdir(site.folder)
    exec(re.sub(r'"https://[^"]*"\],', f'"{site.url()}"], settings={FULL_SPEED},', recipe))
    [answer] = [one for one in read_json_lines(site.folder / "corpus.jsonl") if "must not block" in one["text"]]
    assert answer["link"] == site.url("/threads#blocking")
    assert capsys.readouterr().out.splitlines() == [answer["link"], str(answer["headings"]), answer["text"]]
