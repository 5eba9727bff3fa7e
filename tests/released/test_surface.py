"""Commands, routes, settings, tools, extras and public Python may grow, but not shrink or change."""

import click
import pytest

from tests.released import surface


def test_all_that_was_released_is_kept():
    kinds = {line.split()[0] for line in surface.RELEASED.read_text().splitlines()[1:]}
    assert kinds == {"command", "extra", "python", "route", "setting", "tool"}
    assert surface.broken(surface.current(), surface.RELEASED) == []


def command(*options):
    return set(surface.command_lines(click.Command("c", params=list(options)), "c"))


def format_option(*choices, flag="--format", default="text"):
    return click.Option([flag], type=click.Choice(choices), default=default)


def function(each):
    return set(surface.function_lines(each, "f"))


def route(*parameters, method="get"):
    operation = {"parameters": [{"in": "query"} | each for each in parameters]}
    return set(surface.route_lines({"components": {}, "paths": {"/r": {method: operation}}}))


FORMAT = format_option("text", "json")


@pytest.mark.parametrize(
    ("before", "grown", "changes"),
    [
        (
            command(FORMAT),
            command(click.Option(["--new"]), format_option("text", "csv", "json")),
            [
                command(format_option("text")),
                command(format_option("text", "json", flag="--as")),
                command(format_option("text", "json", default="json")),
                command(FORMAT, click.Argument(["ref"])),
            ],
        ),
        (
            function(lambda a, b=1: None),
            function(lambda a=0, b=1, c=2: None),
            [
                function(lambda a, b=2: None),
                function(lambda a, c=2, b=1: None),
                function(lambda a, *, b=1: None),
                function(lambda a, b=1, *, c: None),
            ],
        ),
        (
            route({"name": "a"}),
            route({"name": "a"}, {"name": "b"}),
            [route(), route({"name": "a"}, method="post"), route({"name": "a", "required": True})],
        ),
    ],
)
def test_a_release_may_only_add(tmp_path, before, grown, changes):
    released = tmp_path / "surface.txt"
    released.touch()
    surface.release(before, released)
    for changed in changes:
        with pytest.raises(SystemExit, match="gone or changed"):
            surface.release(changed, released)
    surface.release(grown, released)
    assert surface.broken(grown, released) == [] != surface.broken(before, released)
