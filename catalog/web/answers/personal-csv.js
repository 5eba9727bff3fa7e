// The whole personal-data report as a spreadsheet.

import { allNodes } from "../core/api.js";
import { localDay } from "../core/days.js";
import { saveCsv } from "../core/files.js";
import { names, placeName, readerName } from "./parts.js";
import { gapText, reasonText } from "./personal-lists.js";
import { reportPages } from "./personal-query.js";
import { parameter } from "./question.js";

const FIELDS =
  "certainty place namespace urn kind category masked lingering owners read_by last_read why path".split(" ");

/** @param {Page} page */
export async function downloadReport(page) {
  const places = await allNodes(reportPages(page, "places", 1000));
  const possible = await allNodes(reportPages(page, "possiblePlaces", 1000));
  const gaps = await allNodes(reportPages(page, "gaps", 1000));
  /** @type {Record<string, string | undefined>[]} */
  const rows = [
    ...places.map(known),
    ...possible.map(({ dataset, readers, message }) => ({
      ...about("possible", dataset, dataset.owners),
      ...reads(readers),
      why: message,
    })),
    ...gaps.map((gap) => ({ ...about("unchecked", gap.dataset, gap.dataset.owners), why: gapText(gap) })),
  ];
  const day = localDay(parameter(page, "asOf") ?? Date.now());
  saveCsv(`personal-data-${day}.csv`, [FIELDS, ...rows.map((row) => FIELDS.map((field) => row[field]))]);
}

/** @param {GqlPersonalPlaceFragment} place */
function known({ dataset, column, categories, masked, lingering, owners, readers, reasons }) {
  const paths = reasons.map(({ path }) =>
    path.map((stop) => placeName({ dataset: stop.dataset, column: stop })).join(" > "),
  );
  return {
    ...about("known", dataset, owners),
    ...reads(readers),
    place: column ? placeName({ dataset, column }) : `${dataset.name} (as a whole)`,
    urn: (column ?? dataset).urn,
    category: categories.join("; "),
    masked: masked ? "yes" : "no",
    lingering: lingering ? "yes" : "no",
    why: reasons.map(reasonText).join("; "),
    path: paths.filter(Boolean).join("; "),
  };
}

/**
 * @param {string} certainty
 * @param {GqlDatasetLinkFragment} dataset
 * @param {{ name: string }[]} owners
 */
function about(certainty, { name, namespace, urn, kind }, owners) {
  return {
    certainty,
    place: name,
    namespace,
    urn,
    kind: kind.toLowerCase(),
    owners: names(owners) || "none",
  };
}

/** @param {GqlPersonalPlaceFragment["readers"]} readers */
function reads(readers) {
  if (!readers) return { read_by: "unknown" };
  return { read_by: readers.map(readerName).join("; ") || "none logged", last_read: readers[0]?.lastReadAt };
}
