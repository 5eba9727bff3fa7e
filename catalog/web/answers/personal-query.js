// The personal-data report's operation, which serves the lists, the picture and the CSV.

import { DATASET_LINK } from "../ui/links.js";
import { parameter } from "./question.js";

/** @typedef {GqlPersonalReportQuery["personalData"]} Report */
/** @typedef {"places" | "possiblePlaces" | "gaps"} ListName */

/** @type {Operation<GqlPersonalReportQuery, GqlPersonalReportQueryVariables>} */
const REPORT = /* GraphQL */ `query PersonalReport(
  $filter: DatasetFilter, $asOf: DateTime, $downstreamOf: String, $first: Int!, $after: String
  $places: Boolean! = false, $possiblePlaces: Boolean! = false, $gaps: Boolean! = false
) {
  personalData(filter: $filter, asOf: $asOf, downstreamOf: $downstreamOf) {
    places(first: $first, after: $after) @include(if: $places) {
      totalCount pageInfo { hasNextPage endCursor }
      nodes { ...PersonalPlace }
    }
    possiblePlaces(first: $first, after: $after) @include(if: $possiblePlaces) {
      totalCount pageInfo { hasNextPage endCursor }
      nodes { ...PersonalPossiblePlace }
    }
    gaps(first: $first, after: $after) @include(if: $gaps) {
      totalCount pageInfo { hasNextPage endCursor }
      nodes { ...PersonalGap }
    }
  }
}

fragment PersonalPlace on PersonalDataPlace {
  dataset { ...DatasetLink }
  column { urn name }
  categories masked lingering
  owners { name }
  readers { user count lastReadAt }
  reasons { kind tag origin detail masked path { name dataset { ...DatasetLink } } }
}

fragment PersonalPossiblePlace on PossiblePlace {
  dataset { ...DatasetLink owners { name } }
  message
  via { ...DatasetLink }
  source { ...DatasetLink }
  readers { user count lastReadAt }
}

fragment PersonalGap on PersonalDataGap {
  dataset { ...DatasetLink lineageStatus owners { name } }
  columnsUnknown sourcesUnknown
}

${DATASET_LINK}`;

/** @param {Page} page */
export function reportFilter(page) {
  const [namespace, owner] = [parameter(page, "namespace"), parameter(page, "owner")];
  return {
    ...(namespace && { namespaces: [namespace] }),
    ...(owner && { owners: [owner] }),
    ...(parameter(page, "unowned") === "true" && { hasOwner: false }),
  };
}

/**
 * @param {Page} page
 * @param {GqlPersonalReportQueryVariables} choices
 */
export async function askReport(page, choices) {
  const scope = { filter: reportFilter(page), asOf: parameter(page, "asOf"), downstreamOf: page.ref || null };
  // Callers read only the lists that they chose.
  return /** @type {Required<Report>} */ ((await page.ask(REPORT, { ...scope, ...choices })).personalData);
}

/**
 * @template {ListName} Name
 * @param {Page} page
 * @param {Name} name
 * @param {number} first
 * @returns {(after: string | null) => Promise<Required<Report>[Name]>}
 */
export const reportPages = (page, name, first) => async (after) =>
  (await askReport(page, { [name]: true, first, after }))[name];
