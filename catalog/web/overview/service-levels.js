// Promises about freshness that are not kept, and the step that breaks each.

import { h } from "../core/dom.js";
import { count, duration, number } from "../core/format.js";
import { stateBadge, timeAgo } from "../ui/badges.js";
import { DATASET_LINK, datasetLink, jobLink } from "../ui/links.js";
import { pager } from "../ui/tables.js";

// Each is judged by a walk upstream, so they are taken a few at a time.
/** @type {Operation<GqlOverviewServiceLevelsQuery, GqlOverviewServiceLevelsQueryVariables>} */
const LEVELS = /* GraphQL */ `query OverviewServiceLevels($after: String) {
  serviceLevels(first: 25, after: $after) {
    totalCount
    nodes {
      state freshWithin ageSeconds problem
      dataset { ...DatasetLink }
      breachedBy { lastUpdatedAt dataset { ...DatasetLink } job { urn name } }
    }
    pageInfo { hasNextPage endCursor }
  }
}
${DATASET_LINK}`;

/** @param {Page} page */
export async function serviceLevels(page) {
  /** @param {string | null} after */
  const load = async (after) => (await page.ask(LEVELS, { after })).serviceLevels;
  const first = await load(null);
  if (!first.totalCount) {
    const advice = [
      "None is set. Give a dashboard the property ",
      h("code", null, "service_level.fresh_within"),
      ", such as 12h.",
    ];
    return h("p", { class: "muted" }, advice);
  }
  const [list, summary] = [h("ul", { class: "overview-list" }), h("small")];
  const states = { BREACHED: 0, MET: 0, UNKNOWN: 0 };
  const more = pager(first, load, (level) => {
    states[level.state] += 1;
    if (level.state === "BREACHED" || level.problem) list.append(item(level));
    const left = first.totalCount - states.BREACHED - states.MET - states.UNKNOWN;
    summary.textContent =
      `${number(states.BREACHED)} breached, ${number(states.MET)} met, ${number(states.UNKNOWN)} unknown` +
      (left > 0 ? `, ${number(left)} not checked yet.` : ".");
  });
  return [list, summary, more];
}

/** @param {GqlOverviewServiceLevelsQuery["serviceLevels"]["nodes"][0]} level */
function item({ state, dataset, freshWithin, ageSeconds, problem, breachedBy: [late, ...others] }) {
  return h(
    "li",
    null,
    h("div", { class: "row" }, stateBadge(state), datasetLink(dataset)),
    h(
      "p",
      null,
      problem ??
        `It should be fresh within ${freshWithin}, and its data is ${duration(ageSeconds ?? 0)} old.`,
    ),
    late &&
      h(
        "div",
        { class: "row muted" },
        "Held up by",
        datasetLink(late.dataset),
        h("span", null, "written ", timeAgo(late.lastUpdatedAt), late.job && " by"),
        late.job && jobLink(late.job),
        others.length > 0 && `and ${count(others.length, "other")}`,
      ),
  );
}
