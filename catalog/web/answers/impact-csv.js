// The whole of an impact as a spreadsheet, with what it cannot vouch for.

import { allNodes } from "../core/api.js";
import { saveCsv } from "../core/files.js";
import { impactQuestion } from "./impact-query.js";
import { LINEAGE_STATUSES, names, placeName, readerName } from "./parts.js";

/** @type {Operation<GqlImpactExportQuery, GqlImpactExportQueryVariables>} */
const EXPORT = /* GraphQL */ `query ImpactExport(
  $ref: String!, $change: ImpactChange!, $asOf: DateTime, $after: String
  $datasets: Boolean! = false, $columns: Boolean! = false, $jobs: Boolean! = false
  $gaps: Boolean! = false, $mentions: Boolean! = false, $readers: Boolean! = false
) {
  impact(ref: $ref, change: $change, asOf: $asOf) {
    datasets(first: 1000, after: $after) @include(if: $datasets) {
      pageInfo { hasNextPage endCursor }
      nodes { effect distance dataset { urn name kind owners { name } } path { ...ImpactExportStep } }
    }
    jobs(first: 1000, after: $after) @include(if: $jobs) {
      pageInfo { hasNextPage endCursor }
      nodes { effect distance job { urn name owners { name } } path { ...ImpactExportStep } }
    }
    columns(first: 1000, after: $after) @include(if: $columns) {
      pageInfo { hasNextPage endCursor }
      nodes { effect distance column { urn name dataset { name owners { name } } } path { ...ImpactExportStep } }
    }
    gaps(first: 1000, after: $after) @include(if: $gaps) {
      pageInfo { hasNextPage endCursor }
      nodes { urn name lineageStatus owners { name } }
    }
    mentions(first: 1000, after: $after) @include(if: $mentions) {
      pageInfo { hasNextPage endCursor }
      nodes { origin file line parsed job { urn name } }
    }
    readers(first: 1000, after: $after) @include(if: $readers) {
      pageInfo { hasNextPage endCursor }
      nodes { user lastReadAt }
    }
  }
}

fragment ImpactExportStep on ImpactStep {
  edge { source { name } target { name } }
  columnEdge { source { name } target { name } }
}`;

/** @typedef {NonNullable<GqlImpactExportQuery["impact"]>} Lists */
/** @typedef {Record<string, string | number | undefined>} Row */

const FIELDS = ["kind", "name", "effect", "distance", "owners", "path", "urn", "note"];

/**
 * @param {Page} page
 * @param {import("./impact-query.js").Impact} impact
 */
export async function downloadImpact(page, impact) {
  const question = impactQuestion(page);
  /**
   * @template {keyof Omit<Lists, "__typename">} Name
   * @param {Name} name
   * @returns {Promise<NonNullable<Lists[Name]>["nodes"]>}
   */
  const all = (name) =>
    allNodes(async (after) => {
      const lists = (await page.ask(EXPORT, { ...question, [name]: true, after })).impact;
      if (!lists) throw new Error("It is no longer in the catalog.");
      return /** @type {Connection<any>} */ (lists[name] ?? { nodes: [], pageInfo: { hasNextPage: false } });
    });

  /** @type {Row[]} */
  const rows = [];
  for (const { dataset, ...hit } of await all("datasets"))
    rows.push(affected(dataset.kind.toLowerCase(), dataset, hit));
  for (const { job, ...hit } of await all("jobs")) rows.push(affected("job", job, hit));
  for (const { column, ...hit } of await all("columns")) {
    const { dataset, urn } = column;
    rows.push(affected("column", { urn, name: placeName({ dataset, column }), owners: dataset.owners }, hit));
  }
  for (const { name, urn, owners, lineageStatus } of await all("gaps"))
    rows.push({ kind: "gap", name, urn, owners: names(owners), note: LINEAGE_STATUSES[lineageStatus] });
  for (const { origin, file, job, line, parsed } of await all("mentions")) {
    const note = `Check by hand${line ? `, at line ${line}` : ""}${parsed ? "" : ": it was not parsed"}.`;
    rows.push({ kind: "mention", name: file ?? job?.name ?? origin, urn: job?.urn, note });
  }
  for (const reader of await all("readers"))
    rows.push({ kind: "reader", name: readerName(reader), note: `Last read at ${reader.lastReadAt}.` });
  rows.push({ kind: "summary", name: placeName(impact), note: impact.summary });

  const cells = rows.map((row) => FIELDS.map((field) => row[field]));
  saveCsv(`impact-${question.change.toLowerCase()}-${placeName(impact)}.csv`, [FIELDS, ...cells]);
}

/**
 * @param {string} kind
 * @param {{ urn: string, name: string, owners: { name: string }[] }} thing
 * @param {{ effect: string, distance: number, path: GqlImpactExportStepFragment[] }} hit
 */
function affected(kind, { urn, name, owners }, { effect, distance, path }) {
  const stops = path.flatMap(({ edge, columnEdge }) => [
    placeName({ dataset: edge.source, column: columnEdge?.source }),
    placeName({ dataset: edge.target, column: columnEdge?.target }),
  ]);
  const way = stops.filter((stop, at) => stop !== stops[at - 1]).join(" > ");
  return { kind, name, effect, distance, owners: names(owners), path: way, urn };
}
