"""The manual matches the code."""

import re
import shlex
from itertools import takewhile

import pytest

from dshsuite.cli.commands import build_app
from scripts.reference import DOCS, pages

PAGES = sorted([*DOCS.parent.glob("*.md"), *DOCS.glob("*.md")])
SHELL_OPERATORS = {"<", ">", "|", "||", "&&"}


def test_the_reference_pages_are_current():
    stale = [path.name for path, text in pages().items() if path.read_text(encoding="utf-8") != text]
    assert stale == [], "run python -m scripts.reference"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        linked = page.parent / target if target else page
        assert linked.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings
            ]


def test_the_examples_are_commands_that_the_cli_takes():
    manual = "".join(page.read_text(encoding="utf-8") for page in PAGES).replace("\\\n", "")
    blocks = "".join(re.findall(r"```.*?```", manual, re.DOTALL))
    examples = re.findall(r"^ *(?:\$ )?dshsuite (.+)", blocks, re.MULTILINE)
    assert examples
    app = build_app()
    for example in examples:
        words = takewhile(lambda word: word not in SHELL_OPERATORS, shlex.split(example, comments=True))
        app.parse_args(list(words), exit_on_error=False)
