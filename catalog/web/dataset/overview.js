// The first tab: what the dataset is, who owns it, how it is doing and what lies next to it.

import { linkTo } from "../core/address.js";
import { h } from "../core/dom.js";
import { ago, count, number, words } from "../core/format.js";
import { stateTone, timeAgo, trustTone } from "../ui/badges.js";
import { card, facts, stat } from "../ui/layout.js";
import { DATASET_LINK, datasetLink, outsideLink } from "../ui/links.js";
import { LINEAGE_STATUSES, lineageNotice, nothingUpstream } from "./connections.js";
import { TAG_SOURCE, descriptionCard, labelsCard, propertiesCard } from "./labels.js";
import { inPages, literal, pagedList, present, remark, stack } from "./parts.js";
import { HEALTH_REASON, reasonSummary } from "./reasons.js";

/** @typedef {NonNullable<GqlDatasetOverviewQuery["dataset"]>} Overview */

const REASONS_SHOWN = 3;

/** @type {Operation<GqlDatasetOverviewQuery, GqlDatasetOverviewQueryVariables>} */
const OVERVIEW = /* GraphQL */ `query DatasetOverview($ref: String!) {
  dataset(ref: $ref) {
    urn editVersion name platform description url aliases updatedAt lastReadAt
    properties { key value }
    ownerships { owner { name } role }
    tagAssignments { ...TagSource }
    terms { name }
    health { reasons { ...HealthReasonSummary } }
    freshness { state lastUpdatedAt }
    lineageStatus
    lineageProblems
    upstreamEdges(first: 8) { totalCount nodes { source { ...DatasetLink } } }
    downstreamEdges(first: 8) { totalCount nodes { target { ...DatasetLink } } }
  }
  serviceLevel(ref: $ref) { state freshWithin }
}
${TAG_SOURCE}
${HEALTH_REASON}
${DATASET_LINK}`;

/** @type {import("./parts.js").Tab} */
export async function overviewTab(page, summary) {
  const answer = await page.ask(OVERVIEW, { ref: summary.urn });
  const dataset = present(answer.dataset);
  const { upstreamEdges, downstreamEdges, health } = dataset;
  /** @param {string} tab */
  const linkToTab = (tab) => linkTo("dataset", page.ref, { tab });
  const sources = upstreamEdges.nodes.map(({ source }) => source);
  const targets = downstreamEdges.nodes.map(({ target }) => target);
  const all = linkToTab("connections");
  const main = stack(
    descriptionCard(page, dataset),
    troubleCard(health.reasons, linkToTab("health")),
    lineageNotice(dataset),
    h(
      "div",
      { class: "dataset-pair" },
      neighbours("Upstream", sources, upstreamEdges.totalCount, all, nothingUpstream(dataset)),
      neighbours(
        "Downstream",
        targets,
        downstreamEdges.totalCount,
        all,
        "It is not known to feed any dataset.",
      ),
    ),
    propertiesCard(dataset.properties),
  );
  return [
    figures(summary, dataset, answer.serviceLevel, linkToTab),
    h("div", { class: "split" }, main, stack(labelsCard(page, dataset), details(dataset))),
  ];
}

/**
 * @param {NonNullable<GqlDatasetPageQuery["dataset"]>} summary
 * @param {Overview} dataset
 * @param {GqlDatasetOverviewQuery["serviceLevel"]} promise
 * @param {(tab: string) => string} linkToTab
 */
function figures(
  { health, trust, readers },
  { freshness, lastReadAt, health: { reasons } },
  promise,
  linkToTab,
) {
  const own = reasons.filter(({ distance }) => distance === 0).length;
  const calm = health.state === "UNKNOWN" ? "Nothing observes it" : "No known problem";
  return h(
    "div",
    { class: "stats dataset-stats" },
    stat({
      label: "Health",
      value: words(health.state),
      tone: stateTone(health.state),
      note: reasons.length ? `${count(own, "problem")} here, ${number(reasons.length - own)} upstream` : calm,
      href: linkToTab("health"),
    }),
    stat({
      label: "Trust score",
      value: trust.score.toFixed(2),
      tone: trust.observations ? trustTone(trust.score) : "plain",
      note: `${count(trust.observations, "observation")} in 30 days`,
      href: linkToTab("trust"),
    }),
    stat({
      label: "Last updated",
      value: freshness.lastUpdatedAt ? ago(freshness.lastUpdatedAt) : "Unknown",
      tone: freshness.state === "NO_TARGET" ? undefined : stateTone(freshness.state),
      note: freshness.state === "UNKNOWN" ? "No update was reported" : words(freshness.state),
      href: linkToTab("health"),
    }),
    promise &&
      stat({
        label: "Service level",
        value: words(promise.state),
        tone: stateTone(promise.state),
        note: `Fresh within ${promise.freshWithin}`,
        href: linkToTab("health"),
      }),
    stat({
      label: "Last read",
      value: lastReadAt ? ago(lastReadAt) : "Unknown",
      tone: lastReadAt ? undefined : "plain",
      note: lastReadAt ? count(readers.totalCount, "reader") : "No query log shows a read",
      href: linkToTab("readers"),
    }),
  );
}

/**
 * @param {GqlHealthReasonSummaryFragment[]} reasons
 * @param {string} href
 */
function troubleCard(reasons, href) {
  if (!reasons.length) return null;
  const label = reasons.length > REASONS_SHOWN ? `See all ${number(reasons.length)}` : "Details";
  const items = reasons.slice(0, REASONS_SHOWN).map((reason) => h("li", null, reasonSummary(reason)));
  return card(
    { title: "Problems", aside: h("a", { href }, label) },
    h("ul", { class: "dataset-list" }, items),
  );
}

/**
 * @param {string} title
 * @param {GqlDatasetLinkFragment[]} datasets
 * @param {number} total
 * @param {string} href
 * @param {string} whenNone
 */
function neighbours(title, datasets, total, href, whenNone) {
  const aside =
    total > 0 && h("a", { href }, total > datasets.length ? `See all ${number(total)}` : "Details");
  const items = datasets.map((dataset) => h("li", null, datasetLink(dataset)));
  return card({ title, aside }, total ? h("ul", { class: "dataset-list" }, items) : remark(whenNone));
}

/** @param {Overview} dataset */
function details({ urn, name, platform, url, aliases, updatedAt, lineageStatus }) {
  return [
    card(
      "Details",
      facts([
        ["Name", name.split(/(?<=[./_])/).map((part) => [part, h("wbr")])],
        ["Platform", platform],
        ["Lineage", LINEAGE_STATUSES[lineageStatus]],
        ["Link", url && outsideLink(url)],
        ["Entry changed", timeAgo(updatedAt)],
      ]),
      h("p", { class: "dataset-urn" }, literal(urn)),
    ),
    aliases.length > 0 && card("Aliases", pagedList(...inPages(aliases, 10), literal)),
  ];
}
