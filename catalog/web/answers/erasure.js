// Where to delete a column's values, in order.

import { linkTo } from "../core/address.js";
import { append, h } from "../core/dom.js";
import { count, number } from "../core/format.js";
import { badge } from "../ui/badges.js";
import { action, card, heading } from "../ui/layout.js";
import { DATASET_LINK, datasetLink, jobLink, shortName } from "../ui/links.js";
import { empty, notice } from "../ui/states.js";
import { pager } from "../ui/tables.js";
import { LINEAGE_STATUSES, list, note, ownerChips, placeName, row } from "./parts.js";
import { exposureBadge } from "./personal-lists.js";
import { aboutSubject, parameter, pastNotice, subjectPicker } from "./question.js";

/** @typedef {NonNullable<GqlErasureAnswerQuery["erasurePlan"]>} Plan */

/** @type {Operation<GqlErasureAnswerQuery, GqlErasureAnswerQueryVariables>} */
const PLAN = /* GraphQL */ `query ErasureAnswer($column: String!, $asOf: DateTime, $after: String) {
  erasurePlan(ref: $column, asOf: $asOf) {
    column { name dataset { ...DatasetLink } }
    complete
    unknownOrigins { ...DatasetLink lineageStatus }
    steps(first: 100, after: $after) {
      totalCount pageInfo { hasNextPage endCursor }
      nodes {
        stage inCycle possible storage masked
        dataset { ...DatasetLink owners { name } }
        columns { role masked edgeEnded column { name } via { name dataset { name } } }
        suspicion { message }
        jobs { urn name }
      }
    }
  }
}

${DATASET_LINK}`;

/** @type {Record<GqlErasureRole, string>} */
const ROLES = {
  REQUESTED: "is the column that you named",
  UPSTREAM_COPY: "has the same value as",
  DERIVED: "is made from",
  INGREDIENT: "is an ingredient of",
  RELATED: "may have a part of the value, from",
};
/** @type {Record<GqlErasureStorage, string>} */
const STORAGE = {
  HOLDS_DATA: "Holds data",
  SHOWS_DATA: "Only shows it, but may have a cache",
  DROPPED: "Dropped, but its files may remain",
};

/** @type {View} */
export default async function (page) {
  page.setTitle("Erasure plan");
  const asOf = parameter(page, "asOf");
  /** @param {string} urn */
  const destination = (urn) => linkTo("personal-data", urn, { erase: true, asOf });
  const frame = (title = "Erasure plan") => [
    heading({
      title,
      symbol: "shield",
      below: "Every known place from which to delete a column's values, in order. This page deletes nothing.",
      actions: action("All personal data", linkTo("personal-data", "", { asOf })),
    }),
    row(subjectPicker(destination, { label: "Choose a column", kinds: ["COLUMN"], autofocus: !page.ref })),
    pastNotice(page),
  ];
  if (!page.ref) return [frame(), empty("Choose a column above", "It needs no tag.")];

  /** @param {string | null} after */
  const ask = async (after) => (await page.ask(PLAN, { column: page.ref, asOf, after })).erasurePlan;
  return aboutSubject(page, { destination, frame }, async () => {
    const plan = await ask(null);
    if (!plan) return null;
    const steps = card(
      { title: "Steps", aside: count(plan.steps.totalCount, "dataset") },
      note("Sources come before what is built from them, so that no job refills what you erased."),
      stages(plan, async (after) => (await ask(after))?.steps),
    );
    return [
      frame(`Erasure plan for ${shortName(plan.column.dataset)}.${plan.column.name}`),
      notice(
        plan.complete ? "plain" : "warn",
        plan.complete
          ? "No gap is known in the lineage on the way. "
          : "This plan may be incomplete: lineage is missing on the way. ",
        "Backups, and copies that no source has reported, are never listed.",
      ),
      h("div", { class: "split" }, steps, origins(plan)),
    ];
  });
}

/**
 * @param {Plan} plan
 * @param {(after: string) => Promise<Plan["steps"] | undefined>} next
 */
function stages({ steps }, next) {
  const all = h("ol", { class: "answer-timeline" });
  let [stage, current] = [0, h("div")];
  const more = pager(steps, next, (each) => {
    if (each.stage !== stage) {
      [stage, current] = [each.stage, h("div", { class: "answer-body" })];
      const mark = h("span", { class: "answer-mark", "aria-hidden": "true" }, stage);
      append(all, h("li", { class: "answer-moment" }, mark, h("h3", null, `Stage ${stage}`), current));
    }
    append(current, step(each));
  });
  return [all, more];
}

/** @param {Plan["steps"]["nodes"][number]} step */
function step({ dataset, storage, possible, masked, inCycle, columns, suspicion, jobs }) {
  return h(
    "article",
    { class: "answer-box", "aria-label": dataset.name },
    row(
      datasetLink(dataset),
      badge(STORAGE[storage], storage === "HOLDS_DATA" ? "accent" : "plain"),
      possible && exposureBadge("possible"),
      masked && exposureBadge("masked"),
      h("div", { class: "row answer-aside" }, ownerChips(dataset.owners)),
    ),
    columns.map((each) =>
      note(
        h("code", null, each.column.name),
        ` ${ROLES[each.role]}`,
        each.via && ` ${placeName({ dataset: each.via.dataset, column: each.via })}`,
        each.masked && ", masked",
        each.edgeEnded && ", by an edge that has ended",
      ),
    ),
    suspicion && notice("warn", suspicion.message),
    inCycle &&
      notice(
        "accent",
        "It is in a cycle with others of this stage. Pause their jobs, and erase them together.",
      ),
    jobs.length > 0 && row(h("small", null, "Written by"), jobs.map(jobLink)),
  );
}

/** @param {Plan} plan */
function origins({ unknownOrigins }) {
  return card(
    { title: "Where the trail upstream ends", aside: number(unknownOrigins.length) },
    unknownOrigins.length
      ? [
          note("These are not sources of record, so the values may come from somewhere else."),
          list(unknownOrigins, (each) => [
            datasetLink(each),
            h("small", null, LINEAGE_STATUSES[each.lineageStatus]),
          ]),
        ]
      : note("No trail ends short of a source of record."),
  );
}
