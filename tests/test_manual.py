"""What holds for every page of the manual. Tests beside each feature check what its examples answer."""

import re
import shlex
from datetime import timedelta
from functools import cache
from itertools import takewhile
from pathlib import Path
from urllib.parse import unquote, urlsplit

import click
import pytest
from graphql import GraphQLSyntaxError, OperationType, build_schema, get_operation_ast, parse, validate
from markdown_it import MarkdownIt

from catalog.cli.main import catalog as program
from catalog.model.times import now
from tests.conftest import Catalog

ROOT = Path(__file__).parents[1]
README = ROOT / "README.md"
PAGES = [README, *sorted((ROOT / "docs").rglob("*.md"))]
# Their queries ask about the reader's own data or edits, so on the demo they need only run.
NOT_ABOUT_THE_DEMO = (
    "docs/sources",
    "docs/commands.md",
    "docs/api/curation.md",
    "docs/guides/merging.md",
)


def name(page):
    return page.relative_to(ROOT).as_posix()


@cache
def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text())


def links(page):
    """The file and the anchor of each link or image that stays in the repository."""
    for block in tokens(page):
        for token in block.children or ():
            url = urlsplit(token.attrs.get("href") or token.attrs.get("src") or "//none")
            if not (url.scheme or url.netloc):
                yield (page.parent / unquote(url.path)).resolve() if url.path else page, url.fragment


def anchors(page):
    """As GitHub makes them from the headings."""
    found = []
    for opening, heading in zip(tokens(page), tokens(page)[1:], strict=False):
        if opening.type == "heading_open":
            text = "".join(token.content for token in heading.children)
            found.append(re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-"))
    return {f"{each}-{n}" if n else each for each in found for n in range(found.count(each))}


def blocks(*languages):
    return [
        (name(page), token.content) for page in PAGES for token in tokens(page) if token.info in languages
    ]


def commands():
    """The arguments of each `catalog` that starts a line, a pipe or a substitution in a shell block."""
    start = re.compile(
        r"(?:^(?:\$ )?|\| |&& |\$\(|\{ )"
        r"(?:[A-Z_]+=(?:\$\(.*?\)|\S+) )*(?:docker compose run (?:-\S+ )*|\S*bin/)?catalog ",
        re.MULTILINE,
    )
    for page, block in blocks("sh", "console"):
        script = re.sub(r" +#.*", "", block.replace("\\\n", " "))
        for match in start.finditer(script):
            words = shlex.shlex(script[match.end() :], posix=True, punctuation_chars="();<>|&\n")
            words.whitespace, words.whitespace_split, words.commenters = " ", True, ""
            yield page, list(takewhile(lambda word: word.strip("();<>|&\n"), words))


def parse_command(command, arguments, parent=None):
    context = command.make_context(command.name, list(arguments), parent)
    if isinstance(command, click.Group):
        _, inner, rest = command.resolve_command(context, arguments)
        parse_command(inner, rest, context)


def operations():
    given = [
        (page, word)
        for page, words in commands()
        if words[0] == "query"
        for word in words
        if re.match(r"\{|(query|mutation)\b.*\{", word)
    ]
    return blocks("graphql") + given


def empty_lists(value):
    if isinstance(value, dict):
        here = [key for key in ("nodes", "edges", "paths", "datasets") if value.get(key) == []]
        return here + [key for inner in value.values() for key in empty_lists(inner)]
    return [key for inner in value for key in empty_lists(inner)] if isinstance(value, list) else []


def test_every_link_leads_somewhere():
    broken = [
        f"{name(page)}: {target}#{anchor}"
        for page in PAGES
        for target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert broken == []


def test_every_page_can_be_reached_from_the_readme():
    reached = [README]
    for page in reached:
        reached += {target for target, _ in links(page) if target in PAGES and target not in reached}
    assert [name(page) for page in PAGES if page not in reached] == []


def test_every_command_is_one_that_the_program_takes(monkeypatch):
    # The files that the examples name are the reader's own.
    monkeypatch.setattr("catalog.cli.ingest.read_inputs", lambda given: given)
    monkeypatch.setattr(click.Path, "convert", lambda _, value, *__: Path(value))
    found, wrong = list(commands()), []
    for page, arguments in found:
        try:
            parse_command(program, arguments)
        except click.exceptions.Exit:
            pass  # --help and --version
        except click.UsageError as error:
            wrong.append(f"{page}: {shlex.join(arguments)}: {error.format_message()}")
    assert wrong == []
    assert len(found) > 100


def test_every_operation_fits_the_schema():
    schema = build_schema((ROOT / "schema.graphql").read_text())
    found, wrong = operations(), []
    for page, text in found:
        try:
            wrong += [f"{page}: {error.message}" for error in validate(schema, parse(text))]
        except GraphQLSyntaxError as error:
            wrong.append(f"{page}: {error}")
    assert wrong == []
    assert len(found) > 40


@pytest.fixture
def demo(demo_database):
    with Catalog(demo_database) as running:
        yield running


def test_every_query_runs_on_the_demo(demo):
    variables = {"then": (now() - timedelta(days=7)).isoformat()}
    found = [
        each
        for each in blocks("graphql")
        if get_operation_ast(parse(each[1])).operation is OperationType.QUERY
    ]
    wrong = []
    for page, text in found:
        reply = demo.http.post("/graphql", json={"query": text, "variables": variables}).json()
        if "errors" in reply:
            wrong.append(f"{page}: {reply['errors'][0]['message']}")
        elif not page.startswith(NOT_ABOUT_THE_DEMO):
            nothing = [key for key, value in reply["data"].items() if not value or value == {"nodes": []}]
            # No other test looks into the answers of these recipes.
            nothing += empty_lists(reply["data"]) if page == "docs/graphql.md" else []
            wrong += [f"{page}: nothing in {key} of {text}" for key in nothing]
    assert wrong == []
    assert len(found) > 30
