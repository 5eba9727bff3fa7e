// The columns, with a filter. All are loaded, so that the filter and a link to one can miss none.

import { allNodes } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { count, number } from "../core/format.js";
import { card } from "../ui/layout.js";
import { DATASET_LINK } from "../ui/links.js";
import { deferred, empty } from "../ui/states.js";
import { pager } from "../ui/tables.js";
import { columnRow, edited } from "./column-row.js";
import { TAG_SOURCE } from "./labels.js";
import { inPages, present } from "./parts.js";
import { absentColumn, removedColumns } from "./removed.js";

/** @typedef {NonNullable<GqlDatasetColumnsQuery["dataset"]>["columns"]["nodes"][number]} Column */

const PAGE_SIZE = 100;

/** @type {Operation<GqlDatasetColumnsQuery, GqlDatasetColumnsQueryVariables>} */
const COLUMNS = /* GraphQL */ `query DatasetColumns($ref: String!, $after: String) {
  dataset(ref: $ref) {
    columns(first: 1000, after: $after) {
      pageInfo { hasNextPage endCursor }
      nodes {
        urn editVersion name dataType description
        descriptionInheritedFrom { name dataset { ...DatasetLink } }
        tagAssignments { ...TagSource }
        terms { name }
      }
    }
  }
}
${TAG_SOURCE}
${DATASET_LINK}`;

/** @type {import("./parts.js").Tab} */
export async function columnsTab(page, { urn: ref }) {
  const columns = await allNodes(
    async (after) => present((await page.ask(COLUMNS, { ref, after })).dataset).columns,
  );
  const wanted = page.parameters.get("column");
  const chosen =
    columns.find(({ name }) => name === wanted) ??
    columns.find(({ name }) => name.toLowerCase() === wanted?.toLowerCase());
  const names = new Set(columns.map(({ name }) => name));
  return [
    wanted && !chosen && deferred(() => absentColumn(page, ref, wanted)),
    columns.length
      ? columnsCard(page, ref, columns, chosen)
      : card(
          "Columns",
          empty("No columns are known", "Scan its database, or ingest its SQL, dbt project or inventory."),
        ),
    deferred(() => removedColumns(page, ref, names)),
  ];
}

/**
 * @param {Page} page
 * @param {string} datasetUrn
 * @param {Column[]} columns
 * @param {Column | undefined} chosen
 */
function columnsCard(page, datasetUrn, columns, chosen) {
  // A row is made once, so that an edit in it outlasts a change of the filter.
  /** @type {Map<Column, HTMLElement>} */
  const rows = new Map();
  /** @param {Column} column */
  function rowOf(column) {
    const made = rows.get(column) ?? columnRow(page, datasetUrn, column, column === chosen);
    rows.set(column, made);
    return made;
  }

  const tally = h("span", { role: "status" });
  const results = h("div", { class: "stack" });
  const filter = h("input", {
    type: "search",
    "aria-label": "Filter the columns",
    placeholder: "Name, type, tag or text",
    value: page.parameters.get("filter"),
    oninput() {
      page.remember({ filter: filter.value });
      show();
    },
  });

  function show() {
    const parts = filter.value.toLowerCase().split(/\s+/).filter(Boolean);
    const found = columns.filter((column) => parts.every((part) => searchText(column).includes(part)));
    tally.textContent = `${parts.length ? `${number(found.length)} of ` : ""}${count(columns.length, "column")}`;
    if (!found.length) return fill(results, empty("No column matches the filter"));
    const body = h("tbody");
    const titles = ["Column", "Description", "Tags", "Terms", "Explore"].map((title) =>
      h("th", { scope: "col" }, title),
    );
    const table = h("table", { class: "dataset-columns" }, h("thead", null, h("tr", null, titles)), body);
    const pages = Math.floor(Math.max(0, chosen ? found.indexOf(chosen) : 0) / PAGE_SIZE) + 1;
    const more = pager(...inPages(found, PAGE_SIZE, pages * PAGE_SIZE), (column) =>
      body.append(rowOf(column)),
    );
    fill(results, h("div", { class: "table dataset-unclipped" }, table), more);
  }

  show();
  if (chosen) scrollOnArrival(rowOf(chosen));
  return card({ title: "Columns", aside: [tally, filter] }, results);
}

/** @param {HTMLElement} row */
function scrollOnArrival(row) {
  // Drawing the same view again, as after an edit, must not move it.
  const before = document.querySelector(".dataset-columns [aria-current]");
  if (before?.getAttribute("data-urn") === row.dataset.urn) return;
  requestAnimationFrame(() => {
    row.scrollIntoView({ block: "center" });
    row.focus({ preventScroll: true });
  });
}

/** @param {Column} column */
function searchText(column) {
  const { name, dataType } = column;
  const { description, tagAssignments, terms } = edited.get(column) ?? column;
  const labels = [...tagAssignments.map(({ tag }) => tag), ...terms].map((label) => label.name);
  return [name, dataType, description, ...labels].join("\n").toLowerCase();
}
