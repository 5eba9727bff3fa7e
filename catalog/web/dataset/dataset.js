// The dataset page: its heading, and the tab that the address names.

import { linkTo } from "../core/address.js";
import { h } from "../core/dom.js";
import { count, words } from "../core/format.js";
import { badge, stateBadge, trustBadge } from "../ui/badges.js";
import { action, heading, tabs } from "../ui/layout.js";
import { DATASET_LINK, datasetLink, shortName } from "../ui/links.js";
import { empty, failure, notice } from "../ui/states.js";
import { chartsTab } from "./charts.js";
import { checksTab } from "./checks.js";
import { columnsTab } from "./columns.js";
import { connectionsTab } from "./connections.js";
import { notFound, whichOne } from "./finding.js";
import { healthTab } from "./health.js";
import { overviewTab } from "./overview.js";
import { readersTab } from "./readers.js";
import { runsTab } from "./runs.js";
import { schemaTab } from "./schema.js";
import { sqlTab } from "./sql.js";
import { trustTab } from "./trust.js";

/** @typedef {NonNullable<GqlDatasetPageQuery["dataset"]>} Dataset */

/** @type {Operation<GqlDatasetPageQuery, GqlDatasetPageQueryVariables>} */
const DATASET = /* GraphQL */ `query DatasetPage($ref: String!) {
  dataset(ref: $ref) {
    ...DatasetLink
    sourceOfRecord
    deprecationNote
    successor { ...DatasetLink }
    health { state ownState }
    trust { score observations }
    columns(first: 1) { totalCount }
    downstreamEdges(first: 1) { totalCount }
    runs(first: 1) { totalCount }
    checks(first: 1) { totalCount }
    readers(first: 1) { totalCount }
  }
}
${DATASET_LINK}`;

/** @type {{ name: string, label: string, show: import("./parts.js").Tab, total?: (dataset: Dataset) => number }[]} */
const TABS = [
  { name: "", label: "Overview", show: overviewTab },
  { name: "columns", label: "Columns", show: columnsTab, total: ({ columns }) => columns.totalCount },
  { name: "connections", label: "Connections", show: connectionsTab },
  { name: "health", label: "Health", show: healthTab },
  { name: "trust", label: "Trust", show: trustTab },
  { name: "runs", label: "Runs", show: runsTab, total: ({ runs }) => runs.totalCount },
  { name: "checks", label: "Checks", show: checksTab, total: ({ checks }) => checks.totalCount },
  { name: "charts", label: "Charts", show: chartsTab },
  { name: "schema", label: "Schema history", show: schemaTab },
  { name: "sql", label: "SQL", show: sqlTab },
  { name: "readers", label: "Readers", show: readersTab, total: ({ readers }) => readers.totalCount },
];

/** @type {View} */
export default async function (page) {
  if (!page.ref) return empty("Choose a dataset", action("Browse the catalog", linkTo("browse"), "folder"));
  try {
    const { dataset } = await page.ask(DATASET, { ref: page.ref });
    return dataset ? datasetPage(page, dataset) : notFound(page, "dataset");
  } catch (error) {
    return whichOne(page, "dataset", error);
  }
}

/**
 * @param {Page} page
 * @param {Dataset} dataset
 */
async function datasetPage(page, dataset) {
  const chosen = TABS.find(({ name }) => name === page.parameters.get("tab")) ?? TABS[0];
  page.setTitle(chosen.name ? `${shortName(dataset)} · ${chosen.label}` : shortName(dataset));
  const strip = tabs(
    TABS.map(({ name, label, total }) => ({
      label,
      href: linkTo("dataset", page.ref, { tab: name }),
      current: name === chosen.name,
      total: total?.(dataset),
    })),
  );
  const content = await chosen.show(page, dataset).catch((error) => failure(error, page.refresh));
  // In a narrow window, the chosen tab may lie past the edge.
  requestAnimationFrame(() => {
    const current = /** @type {HTMLElement} */ (strip.querySelector("[aria-current]"));
    strip.scrollLeft = current.offsetLeft - strip.offsetLeft - (strip.clientWidth - current.clientWidth) / 2;
  });
  return [top(dataset), statusNotice(dataset), strip, content];
}

/** @param {Dataset} dataset */
function top(dataset) {
  const { urn, kind, status, health } = dataset;
  return heading({
    title: shortName(dataset),
    symbol: kind,
    above: `${kind === "UNKNOWN" ? "Dataset" : words(kind)} in ${dataset.namespace}`,
    below: [
      status !== "ACTIVE" && stateBadge(status),
      health.state === "UNKNOWN" ? badge("Health unknown") : stateBadge(health.state),
      trustBadge(dataset.trust),
      dataset.sourceOfRecord && badge("Source of record"),
    ],
    actions: [
      action("Lineage", linkTo("lineage", urn), "lineage"),
      action("Impact", linkTo("impact", urn), "impact"),
      action("Root cause", linkTo("why", urn), "clock"),
    ],
  });
}

/** @param {Dataset} dataset */
function statusNotice({ urn, status, deprecationNote, successor, downstreamEdges: { totalCount } }) {
  if (status === "ACTIVE") return null;
  const readers = h(
    "a",
    { href: linkTo("dataset", urn, { tab: "connections" }) },
    count(totalCount, "dataset"),
  );
  return notice(
    status === "DROPPED" ? "bad" : "warn",
    h("strong", null, status === "DROPPED" ? "This dataset was dropped." : "This dataset is deprecated."),
    status === "DROPPED" && " What follows is what was last known of it.",
    deprecationNote && h("p", { class: "prose" }, deprecationNote),
    successor && h("p", null, "Use ", datasetLink(successor), " instead."),
    totalCount > 0 && h("p", null, "Lineage still leads from it to ", readers, "."),
  );
}
