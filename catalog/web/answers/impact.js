// What would a change affect, and whom should I tell?

import { linkTo } from "../core/address.js";
import { h } from "../core/dom.js";
import { count, words } from "../core/format.js";
import { action, card, heading, tabs } from "../ui/layout.js";
import { DATASET_LINK, datasetLink, shortName } from "../ui/links.js";
import { empty, notice } from "../ui/states.js";
import { caveats } from "./impact-caveats.js";
import { downloadImpact } from "./impact-csv.js";
import { figures } from "./impact-figures.js";
import { affectedList, effectLegend } from "./impact-lists.js";
import { ownerGroups } from "./impact-owners.js";
import { askImpact, CHANGES, impactQuestion } from "./impact-query.js";
import { csvButton, list, note, placeLink, row } from "./parts.js";
import {
  aboutSubject,
  dayField,
  emptyCatalog,
  filterForm,
  parameter,
  pastNotice,
  subjectPicker,
} from "./question.js";

/** @typedef {import("./impact-query.js").Impact} Impact */

/** @type {Operation<GqlImpactStartsQuery, GqlImpactStartsQueryVariables>} */
const STARTS = /* GraphQL */ `query ImpactStarts {
  datasets(first: 100, orderBy: UPDATED_DESC) { nodes { ...DatasetLink downstreamEdges(first: 1) { totalCount } } }
}

${DATASET_LINK}`;

const VERBS = { DROP: "Dropping", RENAME: "Renaming", RETYPE: "Retyping" };
const TABS = { datasets: "Datasets", columns: "Columns", jobs: "Jobs", owners: "Owners to tell" };

/** @type {View} */
export default async function (page) {
  page.setTitle("Impact");
  const kept = { change: parameter(page, "change"), asOf: parameter(page, "asOf") };
  /** @param {string} urn */
  const destination = (urn) => linkTo("impact", urn, kept);
  const controls = () =>
    h(
      "div",
      { class: "answer-controls" },
      changeChoice(page),
      subjectPicker(destination, { autofocus: !page.ref }),
      filterForm(page, dayField(page, "asOf")),
    );
  const below = "What a change to a dataset or column would affect, and whom to tell.";
  const frame = () => [heading({ title: "Impact", symbol: "impact", below }), controls()];
  if (!page.ref) return [frame(), await startingPoints(page, destination)];

  const tab = Object.keys(TABS).find((name) => name === parameter(page, "tab")) ?? "datasets";
  return aboutSubject(page, { destination, frame }, async () => {
    const impact = await askImpact(page, { [tab]: true, gaps: true, mentions: true, readers: true });
    if (!impact) return null;
    const main = h("div", { class: "stack" }, affected(page, impact, tab));
    return [
      header(page, impact),
      controls(),
      pastNotice(page),
      notice(impact.breaking ? "bad" : impact.counts.length ? "warn" : "plain", impact.summary),
      figures(impact),
      h("div", { class: "split" }, main, h("div", { class: "stack" }, caveats(page, impact))),
    ];
  });
}

/**
 * @param {Page} page
 * @param {Impact} impact
 */
function header(page, impact) {
  const { dataset, column } = impact;
  const title = `${VERBS[impactQuestion(page).change]} ${shortName(dataset)}${column ? `.${column.name}` : ""}`;
  page.setTitle(title);
  const lineage = linkTo("lineage", dataset.urn, { column: column?.name, asOf: parameter(page, "asOf") });
  return heading({
    title,
    symbol: "impact",
    above: "Impact",
    below: [placeLink(impact), h("span", { class: "prose" }, `in ${dataset.namespace}`)],
    actions: [action("Lineage", lineage, "lineage"), csvButton(() => downloadImpact(page, impact))],
  });
}

/** @param {Page} page */
function changeChoice(page) {
  const links = CHANGES.map((change) => {
    const href = page.linkWith({ change: change.toLowerCase() });
    return h("a", { href, "aria-current": change === impactQuestion(page).change && "true" }, words(change));
  });
  return h("nav", { class: "answer-choice", "aria-label": "Change" }, links);
}

/**
 * @param {Page} page
 * @param {Impact} impact
 * @param {string} tab
 */
function affected(page, impact, tab) {
  /** @type {Record<string, number | undefined>} */
  const totals = { owners: impact.allOwners.totalCount };
  for (const { entityKind: entity, certain, possible } of impact.counts) {
    const name = `${entity.toLowerCase()}s`;
    totals[name] = (totals[name] ?? 0) + certain + possible;
  }
  const links = Object.entries(TABS).map(([name, label]) => ({
    label,
    href: page.linkWith({ tab: name }),
    current: name === tab,
    total: totals[name] ?? 0,
  }));
  const content = totals[tab]
    ? [impact.owners ? ownerGroups(page, impact.owners) : affectedList(page, impact), effectLegend()]
    : empty(`No ${tab} are known to be affected`, "That is not proof that the change is safe.");
  return [tabs(links), h("section", { class: "card", "aria-label": "Affected" }, content)];
}

/**
 * @param {Page} page
 * @param {import("./question.js").Destination} destination
 */
async function startingPoints(page, destination) {
  const { nodes } = (await page.ask(STARTS, {})).datasets;
  if (!nodes.length) return emptyCatalog();
  const busiest = nodes.toSorted((a, b) => b.downstreamEdges.totalCount - a.downstreamEdges.totalCount);
  return card(
    "Some places to start",
    note("Of the datasets that changed lately, these feed the most."),
    list(busiest.slice(0, 8), (dataset) => {
      const link = datasetLink(dataset);
      link.href = destination(dataset.urn);
      return row(link, h("small", null, `feeds ${count(dataset.downstreamEdges.totalCount, "dataset")}`));
    }),
  );
}
