"""What the graph must be at one time, worked out from the story itself with no code of the catalog's."""

from itertools import permutations


class PlainModel:
    def __init__(self, world):
        self.world = world

    def node(self, name):
        return name.replace("p", "t") if name in self.world.linked | self.world.merged else name

    def facts(self, run):
        edges = {(self.node(source),) for source in run.inputs}
        return edges | {(self.node(source), column, target) for source, column, target in run.flows or ()}

    def possible_claims(self, job, target, hour):
        """Runs that complete at one instant replace each other in any order, so several sets can be right."""
        runs = [
            run
            for run in self.world.runs
            if run.job == job
            and self.node(run.output) == target
            and (run.inputs or (run.drops and run.state == "COMPLETE"))
        ]
        states = {frozenset()}
        for now in sorted({at for run in runs for at in (run.start, run.end) if at <= hour}):
            ending = [run for run in runs if run.end == now and run.state == "COMPLETE"]
            after = set()
            for state in states:
                for order in permutations(ending):
                    held = state
                    for run in order:
                        held = self.replace(held, run, runs)
                    after.add(held)
            started = {fact for run in runs if run.start == now for fact in self.facts(run)}
            states = {state | started for state in after}
        return states

    def replace(self, held, run, runs):
        family = [other for other in runs if other is run or (run.parent and other.parent == run.parent)]
        said_again = {fact for other in family for fact in self.facts(other)}
        no_word_on_columns = {self.node(name) for other in family if not other.flows for name in other.inputs}
        kept = {fact for fact in held if fact in said_again or fact[0] in no_word_on_columns}
        return frozenset(kept | self.facts(run))

    def complete_schemas(self, dataset):
        reported = [(run.end, run.output, run.schema) for run in self.world.runs if run.state == "COMPLETE"]
        everything = reported + self.world.schemas
        return sorted(
            (at, columns) for at, name, columns in everything if columns and self.node(name) == dataset
        )

    def partial_schemas(self, dataset):
        runs = [run for run in self.world.runs if run.state != "COMPLETE" and run.schema]
        return sorted((run.start, run.schema) for run in runs if self.node(run.output) == dataset)

    def starred(self, table, hour):
        schemas = self.complete_schemas(table) or self.partial_schemas(table)
        return self.known_columns(table, max(hour, schemas[0][0]), []) if schemas else set()

    def known_columns(self, dataset, hour, mentions):
        complete = [(at, columns) for at, columns in self.complete_schemas(dataset) if at <= hour]
        since, columns = complete[-1] if complete else (-1, [])
        partial = self.partial_schemas(dataset)
        listed_before = {column for at, names in complete + partial if at < since for column in names}
        mentioned_before = {column for at, names in mentions if at < since for column in names}
        listed_since = {column for at, names in partial if since < at <= hour for column in names}
        mentioned_since = {column for at, names in mentions if since < at <= hour for column in names}
        return set(columns) | (listed_since | (mentioned_since - mentioned_before)) - listed_before

    def view_claims(self, view, hour):
        versions = [(at, views) for at, views in self.world.views if at <= hour]
        if not versions or view not in versions[-1][1]:
            return set()
        written_at, views = versions[-1]
        table = views[view]
        return {(table,)} | {(table, column, column) for column in self.starred(table, written_at)}

    def inventory(self, hour):
        versions = [listed for at, listed in self.world.inventories if at <= hour]
        return versions[-1] if versions else {}

    def columns(self, dataset, hour):
        mentions = []
        for run in self.world.runs:
            for source, column, target in run.flows or ():
                ends = ((source, column), (run.output, target))
                mentions.append((run.start, [name for table, name in ends if self.node(table) == dataset]))
        present = self.known_columns(dataset, hour, mentions)
        if not any(at <= hour for at, _ in self.complete_schemas(dataset)):
            for at, views in self.world.views:
                if at <= hour and dataset in views.values():
                    present |= self.starred(dataset, at)
        return present

    def is_dropped(self, dataset, hour):
        runs = [
            run for run in self.world.runs if run.state == "COMPLETE" and self.node(run.output) == dataset
        ]
        news = [(run.end, run.drops) for run in runs]
        news += [(at, False) for at, name, _ in self.world.schemas if self.node(name) == dataset]
        return max((each for each in news if each[0] <= hour), default=(0, False))[1]
