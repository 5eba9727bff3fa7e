"""What is public besides the GraphQL schema, one promise to a line. Running this records it as released."""

import asyncio
import inspect
import sys
import tomllib
from pathlib import Path

import click

import catalog.client
import catalog.sql
from catalog.api.rest.description import document
from catalog.cli.assistant.server import create_server
from catalog.cli.main import catalog as program
from catalog.cli.settings import Setting

RELEASED = Path(__file__).with_name("surface.txt")
_HEADER = "# What was public at the last release. Only `make release-schema` writes this file."
_METHODS = ("get", "post", "put", "patch", "delete")


def _needing(name, required):
    """What is required is part of the line, since requiring more breaks those who leave it out."""
    return f"{name} needs {' '.join(sorted(required))}" if required else name


def command_lines(command, name):
    labels = {
        each: each.opts[-1] if isinstance(each, click.Option) else f"argument{position + 1}"
        for position, each in enumerate(sorted(command.params, key=lambda p: isinstance(p, click.Option)))
    }
    yield _needing(f"command {name}", [label for each, label in labels.items() if each.required])
    for each, label in labels.items():
        start = f"command {name} {label}"
        info = each.to_info_dict()
        if isinstance(each, click.Argument):
            yield start
        elif each.is_flag:
            yield from (f"command {name} {flag}" for flag in (*each.opts, *each.secondary_opts))
        else:
            yield from (f"command {name} {flag} VALUE" for flag in each.opts)
        if each.multiple or each.nargs == -1:
            yield f"{start} repeats"
        if info["default"] is not None and info["default"] is not False:
            yield f"{start} defaults to {info['default']}"
        yield from (f"{start} takes {choice}" for choice in info["type"].get("choices", ()))
    if isinstance(command, click.Group):
        context = click.Context(command)
        for child in command.list_commands(context):
            yield from command_lines(command.get_command(context, child), f"{name} {child}")


def route_lines(openapi):
    shared = openapi["components"].get("parameters", {})
    for path, item in openapi["paths"].items():
        for method in item.keys() & _METHODS:
            name = f"route {method.upper()} {path}"
            listed = (*item.get("parameters", ()), *item[method].get("parameters", ()))
            parameters = [shared[p["$ref"].rpartition("/")[2]] if "$ref" in p else p for p in listed]
            query = [each for each in parameters if each["in"] == "query"]
            yield _needing(name, [each["name"] for each in query if each.get("required")])
            yield from (f"{name} ?{each['name']}" for each in query)


def function_lines(function, name):
    parameters = [each for each in inspect.signature(function).parameters.values() if each.name != "self"]
    yield _needing(f"python {name}", [each.name for each in parameters if each.default is each.empty])
    for position, each in enumerate(parameters, start=1):
        place = "by keyword" if each.kind is each.KEYWORD_ONLY else f"at {position}"
        yield f"python {name}({each.name}) {place}"
        if each.default is not each.empty:
            yield f"python {name}({each.name}) defaults to {each.default!r}"


def _python_lines(thing, name):
    yield from function_lines(thing, name)
    if inspect.isclass(thing):
        for member, method in inspect.getmembers(thing, inspect.isfunction):
            if not member.startswith("_"):
                yield from function_lines(method, f"{name}.{member}")


def _tool_lines():
    for tool in asyncio.run(create_server(None).list_tools()):
        yield _needing(f"tool {tool.name}", tool.input_schema.get("required"))
        yield from (f"tool {tool.name}({argument})" for argument in tool.input_schema["properties"])


def current():
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text("utf-8"))["project"]
    lines = {
        *command_lines(program, "catalog"),
        *route_lines(document()),
        *_tool_lines(),
        *(f"setting {name}" for name in Setting.__members__),
        *(f"extra {name}" for name in project["optional-dependencies"] if name != "dev"),
        *function_lines(catalog.sql.Lineage.to_dict, "catalog.sql.trace(...).to_dict"),
    }
    for module in (catalog.client, catalog.sql):
        for name in module.__all__:
            lines.update(_python_lines(getattr(module, name), f"{module.__name__}.{name}"))
    return lines


def _parts(line):
    name, _, required = line.partition(" needs ")
    return name, set(required.split())


def broken(lines, released):
    """The released lines that no longer hold. To need less than before breaks nobody."""
    needs = dict(map(_parts, lines))

    def holds(name, required):
        return name in needs and needs[name] <= required

    return [line for line in released.read_text("utf-8").splitlines()[1:] if not holds(*_parts(line))]


def release(lines, released):
    if lost := broken(lines, released):
        sys.exit("\n  ".join(["These were released, and are gone or changed:", *lost]))
    released.write_text("\n".join([_HEADER, *sorted(lines), ""]), "utf-8")


if __name__ == "__main__":
    release(current(), RELEASED)
