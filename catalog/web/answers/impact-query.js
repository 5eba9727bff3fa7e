// The impact view's one operation. Flags choose its lists, so the first screen costs one assessment.

import { DATASET_LINK } from "../ui/links.js";
import { parameter } from "./question.js";

/** @typedef {NonNullable<GqlImpactAnswerQuery["impact"]>} Impact */
/** @typedef {"datasets" | "columns" | "jobs" | "owners" | "gaps" | "mentions" | "readers"} ListName */

/** @type {Operation<GqlImpactAnswerQuery, GqlImpactAnswerQueryVariables>} */
const IMPACT = /* GraphQL */ `query ImpactAnswer(
  $ref: String!, $change: ImpactChange!, $asOf: DateTime, $after: String
  $datasets: Boolean! = false, $columns: Boolean! = false, $jobs: Boolean! = false, $owners: Boolean! = false
  $gaps: Boolean! = false, $mentions: Boolean! = false, $readers: Boolean! = false
  $ownerCount: Int! = 20, $ownedAfter: String, $ownedJobsAfter: String
) {
  impact(ref: $ref, change: $change, asOf: $asOf) {
    dataset { ...DatasetLink }
    column { urn name }
    summary
    breaking
    counts { entityKind kind certain possible }
    allOwners: owners { totalCount }
    datasets(first: 25, after: $after) @include(if: $datasets) {
      totalCount pageInfo { hasNextPage endCursor }
      nodes { effect dataset { ...DatasetLink owners { name } } path { ...ImpactPathStep } }
    }
    columns(first: 25, after: $after) @include(if: $columns) {
      totalCount pageInfo { hasNextPage endCursor }
      nodes { effect column { name dataset { ...DatasetLink owners { name } } } path { ...ImpactPathStep } }
    }
    jobs(first: 25, after: $after) @include(if: $jobs) {
      totalCount pageInfo { hasNextPage endCursor }
      nodes { effect job { urn name owners { name } } path { ...ImpactPathStep } }
    }
    owners(first: $ownerCount, after: $after) @include(if: $owners) {
      totalCount pageInfo { hasNextPage endCursor }
      edges {
        cursor
        node {
          owner { name email contacts { channel address } }
          breaking certain possible
          datasets(first: 20, after: $ownedAfter) {
            totalCount pageInfo { hasNextPage endCursor }
            nodes { effect dataset { ...DatasetLink } }
          }
          jobs(first: 20, after: $ownedJobsAfter) {
            totalCount pageInfo { hasNextPage endCursor }
            nodes { effect job { urn name } }
          }
        }
      }
    }
    gaps(first: 10, after: $after) @include(if: $gaps) {
      totalCount pageInfo { hasNextPage endCursor }
      nodes { ...DatasetLink lineageStatus }
    }
    mentions(first: 10, after: $after) @include(if: $mentions) {
      totalCount pageInfo { hasNextPage endCursor }
      nodes { origin file line parsed job { urn name } }
    }
    readers(first: 10, after: $after) @include(if: $readers) {
      totalCount pageInfo { hasNextPage endCursor }
      nodes { user count lastReadAt }
    }
  }
}

fragment ImpactPathStep on ImpactStep {
  edge { source { ...DatasetLink } target { ...DatasetLink } evidence jobs { urn name } }
  columnEdge { source { name } target { name } kind subtype expression evidence }
}

${DATASET_LINK}`;

/** @type {GqlImpactChange[]} */
export const CHANGES = ["DROP", "RENAME", "RETYPE"];

/** @param {Page} page */
export function impactQuestion(page) {
  const change = CHANGES.find((each) => each === parameter(page, "change")?.toUpperCase()) ?? "DROP";
  return { ref: page.ref, change, asOf: parameter(page, "asOf") };
}

/**
 * @param {Page} page
 * @param {Partial<GqlImpactAnswerQueryVariables>} choices
 */
export async function askImpact(page, choices) {
  return (await page.ask(IMPACT, { ...impactQuestion(page), ...choices })).impact;
}

/**
 * @template {ListName} Name
 * @param {Page} page
 * @param {Name} name
 * @returns {(after: string) => Promise<Impact[Name] | undefined>}
 */
export const nextPage = (page, name) => async (after) =>
  (await askImpact(page, { [name]: true, after }))?.[name];
