// How old a dataset's data is, beside its targets and its service level.

import { h } from "../core/dom.js";
import { count, dateTime, duration } from "../core/format.js";
import { stateBadge, timeAgo } from "../ui/badges.js";
import { card, facts } from "../ui/layout.js";
import { DATASET_LINK, datasetLink, jobLink, ownerChip } from "../ui/links.js";
import { notice } from "../ui/states.js";
import { datasetTrail, folded, inPages, lines, literal, pagedList, present, remark, row } from "./parts.js";

/** @typedef {NonNullable<GqlDatasetFreshnessQuery["serviceLevel"]>} ServiceLevel */

/** @type {Operation<GqlDatasetFreshnessQuery, GqlDatasetFreshnessQueryVariables>} */
const FRESHNESS = /* GraphQL */ `query DatasetFreshness($ref: String!) {
  dataset(ref: $ref) {
    freshness { state lastUpdatedAt ageSeconds warnAfterSeconds errorAfterSeconds problems }
  }
  serviceLevel(ref: $ref) {
    state freshWithin problem ageSeconds
    breachedBy {
      dataset { ...DatasetLink }
      lastUpdatedAt
      job { urn name }
      owners { name }
      path { ...DatasetLink }
    }
    gaps { message dataset { ...DatasetLink } }
  }
}
${DATASET_LINK}`;

/** @param {number | null | undefined} seconds */
const length = (seconds) => typeof seconds === "number" && duration(seconds);

/**
 * @param {Page} page
 * @param {string} ref
 */
export async function freshnessCards(page, ref) {
  const { dataset, serviceLevel } = await page.ask(FRESHNESS, { ref });
  const { state, lastUpdatedAt, ageSeconds, warnAfterSeconds, errorAfterSeconds, problems } =
    present(dataset).freshness;
  const hasTarget = length(warnAfterSeconds ?? errorAfterSeconds);
  return [
    card(
      { title: "Freshness", aside: stateBadge(state) },
      facts([
        ["Last updated", lastUpdatedAt ? dateTime(lastUpdatedAt) : "Never reported"],
        ["Age", length(ageSeconds)],
        ["Late after", length(warnAfterSeconds)],
        ["Stale after", length(errorAfterSeconds)],
      ]),
      problems.map((problem) => notice("warn", problem)),
      !hasTarget && remark("The property ", literal("freshness.warn_after"), " sets a target."),
    ),
    serviceLevel
      ? serviceLevelCard(serviceLevel)
      : card(
          "Service level",
          remark("None. The property ", literal("service_level.fresh_within"), " sets one."),
        ),
  ];
}

/** @param {ServiceLevel} level */
function serviceLevelCard({ state, freshWithin, problem, ageSeconds, breachedBy, gaps }) {
  const age = length(ageSeconds);
  return card(
    { title: "Service level", aside: stateBadge(state) },
    facts([
      ["Fresh within", freshWithin],
      ["Oldest data", age && (gaps.length ? `At least ${age}` : age)],
    ]),
    problem && notice("warn", problem),
    breachedBy.length > 0 && [h("h3", null, "Breached by"), pagedList(...inPages(breachedBy, 5), lateStep)],
    gaps.length > 0 &&
      folded(`${count(gaps.length, "gap")} where older data could hide`, () =>
        pagedList(...inPages(gaps, 10), ({ dataset, message }) =>
          lines(datasetLink(dataset), remark(message)),
        ),
      ),
  );
}

/** @param {ServiceLevel["breachedBy"][number]} step */
function lateStep({ dataset, lastUpdatedAt, job, owners, path }) {
  return lines(
    datasetLink(dataset),
    remark("Last updated ", timeAgo(lastUpdatedAt)),
    row(job && jobLink(job), owners.map(ownerChip)),
    path.length > 1 && folded("Its path to this dataset", () => datasetTrail(path)),
  );
}
