// Health with its reasons, and what could hide more of them.

import { linkTo } from "../core/address.js";
import { h } from "../core/dom.js";
import { count } from "../core/format.js";
import { stateBadge } from "../ui/badges.js";
import { codeBlock } from "../ui/code.js";
import { card } from "../ui/layout.js";
import { DATASET_LINK, columnLink, datasetLink, jobLink } from "../ui/links.js";
import { deferred } from "../ui/states.js";
import { contractCards } from "./contracts.js";
import { freshnessCards } from "./freshness.js";
import { datasetTrail, folded, inPages, lines, pagedList, present, remark, row, stack } from "./parts.js";
import { HEALTH_REASON, reasonSummary } from "./reasons.js";

/** @typedef {NonNullable<GqlDatasetHealthQuery["dataset"]>["health"]["reasons"][number]} Reason */

/** @type {Operation<GqlDatasetHealthQuery, GqlDatasetHealthQueryVariables>} */
const HEALTH = /* GraphQL */ `query DatasetHealth($ref: String!) {
  dataset(ref: $ref) {
    health {
      reasons {
        ...HealthReasonSummary
        kind
        path { ...DatasetLink }
        run { error job { urn name } }
        check { detail }
        column { name dataset { ...DatasetLink } }
      }
    }
  }
}
${HEALTH_REASON}
${DATASET_LINK}`;

/** @type {Operation<GqlDatasetBlindSpotsQuery, GqlDatasetBlindSpotsQueryVariables>} */
const BLIND_SPOTS = /* GraphQL */ `query DatasetBlindSpots($ref: String!) {
  dataset(ref: $ref) {
    dependencies { gaps { message dataset { ...DatasetLink } } unobserved { ...DatasetLink } }
  }
}
${DATASET_LINK}`;

/** @type {Partial<Record<GqlHealthReasonKind, [tab: string, label: string]>>} */
const EVIDENCE_TABS = {
  RUN_FAILURE: ["runs", "See the runs"],
  CHECK_FAILURE: ["checks", "See the checks"],
  ANOMALY: ["charts", "See the charts"],
};

/** @type {import("./parts.js").Tab} */
export async function healthTab(page, { urn, health }) {
  const { reasons } = present((await page.ask(HEALTH, { ref: urn })).dataset).health;
  const own = reasons.filter(({ distance }) => distance === 0);
  const inherited = reasons.filter(({ distance }) => distance > 0);
  const calm =
    health.ownState === "UNKNOWN"
      ? "None is known, but no recent run, check or measurement shows that it is well."
      : "None is known.";
  const main = stack(
    card({ title: "Its own problems", aside: stateBadge(health.ownState) }, reasonList(own, calm)),
    card("Inherited from upstream", reasonList(inherited, "No problem is known upstream.")),
    deferred(() => blindSpots(page, urn)),
  );
  return h(
    "div",
    { class: "split" },
    main,
    deferred(() => Promise.all([freshnessCards(page, urn), contractCards(page, urn)])),
  );
}

/**
 * @param {Reason[]} reasons
 * @param {string} whenNone
 */
function reasonList(reasons, whenNone) {
  return reasons.length ? pagedList(...inPages(reasons, 20), withEvidence) : remark(whenNone);
}

/** @param {Reason} reason */
function withEvidence(reason) {
  const { run, check, column, path, dataset } = reason;
  const [tab, label] = EVIDENCE_TABS[reason.kind] ?? [];
  const quoted = check ? check.detail : run?.error;
  return reasonSummary(
    reason,
    quoted && !reason.message.includes(quoted) && codeBlock(quoted),
    (run || column || tab) &&
      row(
        run && jobLink(run.job),
        column && columnLink(column),
        tab && h("a", { href: linkTo("dataset", dataset.urn, { tab }) }, label),
      ),
    path.length > 1 && datasetTrail(path),
  );
}

/**
 * @param {Page} page
 * @param {string} ref
 */
async function blindSpots(page, ref) {
  const { gaps, unobserved } = present((await page.ask(BLIND_SPOTS, { ref })).dataset).dependencies;
  if (!gaps.length && !unobserved.length) return null;
  return card(
    "Where trouble could hide",
    gaps.length > 0 &&
      pagedList(...inPages(gaps, 10), ({ dataset, message }) => lines(datasetLink(dataset), remark(message))),
    unobserved.length > 0 &&
      folded(`${count(unobserved.length, "dataset")} upstream that nothing observes`, () =>
        pagedList(...inPages(unobserved, 20), (dataset) => datasetLink(dataset)),
      ),
  );
}
