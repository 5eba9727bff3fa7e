"""Runs in Schemathesis's own environment: SERVER_URL rest|graphql, with the demo's names on standard input.

Generated text hardly ever names anything, so most of it is replaced by real names before it is sent.
Prints how each operation was answered, and the faults.
"""

import json
import re
import sys
from collections import Counter, defaultdict
from random import Random
from urllib.parse import quote

import graphql
import hypothesis
import requests
import schemathesis
from hypothesis import strategies
from schemathesis.graphql import nodes

EXAMPLES = 40
# These could make the server call out, or would lock the rest of the run out.
LEFT_OUT = re.compile(r"Mutation\.(.*Webhook|notifyOwners|.*Tokens)|POST /(api/lineage/alert|graphql)")
# So that the others still have something to work on.
LATE = ("Mutation.", "rename", "Mutation.delete", "erase", "purge")
ANSWER_SECONDS = 60


def rest_names(case, random, names):
    if random.random() < 0.25:
        return
    fitting = [each for each in names["routes"] if re.search(each["path"], case.operation.label)]
    if not fitting:
        return
    real = random.choice(fitting)
    if isinstance(case.path_parameters, dict):
        for key in case.path_parameters.keys() & real["values"].keys():
            case.path_parameters[key] = quote(real["values"][key], safe="")
    if isinstance(case.query, dict):
        case.query = {key: value for key, value in case.query.items() if random.random() < 0.6}
        case.query |= real.get("query", {})
    if "body" in real and case.media_type == "application/json":
        case.body = with_names(case.body, real["body"])


def with_names(body, real):
    if isinstance(body, list):
        return [with_names(each, real) for each in body]
    return body | real if isinstance(body, dict) else body


def graphql_names(case, random, names):
    is_wild = random.random() < 0.25
    label = case.operation.label

    def replaced(name, value):
        if isinstance(value, graphql.ListValueNode):
            return graphql.ListValueNode(values=tuple(replaced(name, each) for each in value.values))
        if random.random() < (0.7 if is_wild else 0.02):
            return value
        if name in ("after", "expectedVersion"):
            return nodes.Null
        if isinstance(value, graphql.IntValueNode | graphql.FloatValueNode):
            return nodes.Int(random.choice((1, 1, 2, 5)))
        if isinstance(value, graphql.StringValueNode):
            for pattern, texts in names["arguments"]:
                if re.search(pattern, f"{label} {name}"):
                    return nodes.String(random.choice(texts))
        return value

    class Naming(graphql.Visitor):
        def leave_argument(self, node, *_):
            return type(node)(name=node.name, value=replaced(node.name.value, node.value))

        leave_object_field = leave_argument

    case.body = graphql.print_ast(graphql.visit(graphql.parse(case.body), Naming()))


def outcome(case, reply):
    if not case.operation.label.startswith(("Query.", "Mutation.")) or reply.status_code != 200:
        return str(reply.status_code)
    answer = reply.json()
    if codes := {error["extensions"]["code"] for error in answer.get("errors", ())}:
        return "INTERNAL" if "INTERNAL" in codes else min(codes)
    return "empty" if all(value in (None, []) for value in answer["data"].values()) else "200"


def main(url, kind):
    names, counts, faults = json.load(sys.stdin), defaultdict(Counter), {}
    session = requests.Session()
    session.trust_env = False
    modes = [schemathesis.GenerationMode.POSITIVE]
    if kind == "rest":
        schema = schemathesis.openapi.from_dict(session.get(f"{url}/openapi.json").json())
        modes.append(schemathesis.GenerationMode.NEGATIVE)
    else:
        url += "/graphql"
        schemathesis.graphql.scalar(
            "JSON", strategies.text().map(nodes.String) | strategies.integers().map(nodes.Int)
        )
        described = session.post(url, json={"query": graphql.get_introspection_query()}).json()
        schema = schemathesis.graphql.from_dict(described["data"])

    def send(case, random):
        (rest_names if kind == "rest" else graphql_names)(case, random, names)
        reply = case.call(base_url=url, session=session, timeout=ANSWER_SECONDS, allow_redirects=False)
        label, result = case.operation.label, outcome(case, reply)
        counts[label][result] += 1
        if result == "INTERNAL" or reply.status_code >= 500 or reply.status_code in (401, 403, 429):
            faults[label] = f"{result}: {reply.request.url} {reply.request.body!r}"
        elif kind == "rest":
            try:
                case.operation.validate_response(reply, case=case)
            except BaseException as error:
                faults[label] = f"{reply.request.url}: {error!r}"

    operations = [each.ok() for each in schema.get_all_operations()]
    operations.sort(key=lambda each: [word in each.label for word in reversed(LATE)])
    for operation in operations:
        for mode in () if LEFT_OUT.match(operation.label) else modes:
            random = Random(operation.label)

            @hypothesis.settings(
                max_examples=EXAMPLES,
                derandomize=True,
                database=None,
                deadline=None,
                phases=[hypothesis.Phase.generate],
                suppress_health_check=list(hypothesis.HealthCheck),
            )
            @hypothesis.given(operation.as_strategy(generation_mode=mode))
            def examples(random, case):
                send(case, random)

            try:
                examples(random)
            except (hypothesis.errors.Unsatisfiable, schemathesis.core.control.SkipTest):
                # An operation that takes nothing has no wrong request.
                if mode is modes[0]:
                    raise
    json.dump({"counts": counts, "faults": faults}, sys.stdout)


if __name__ == "__main__":
    main(*sys.argv[1:])
