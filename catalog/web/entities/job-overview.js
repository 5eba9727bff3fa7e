// What a job is, what it reads and writes, and the jobs around it.

import { linkTo } from "../core/address.js";
import { h } from "../core/dom.js";
import { duration, number } from "../core/format.js";
import { TAG_SOURCE, descriptionCard, labelsCard, propertiesCard } from "../dataset/labels.js";
import { literal, pagedList, present, remark, row, stack } from "../dataset/parts.js";
import { stateBadge, timeAgo } from "../ui/badges.js";
import { codeBlock } from "../ui/code.js";
import { card, facts } from "../ui/layout.js";
import { DATASET_LINK, datasetLink, jobLink, outsideLink } from "../ui/links.js";

/** @type {Operation<GqlJobOverviewQuery, GqlJobOverviewQueryVariables>} */
const OVERVIEW = /* GraphQL */ `query JobOverview($ref: String!) {
  job(ref: $ref) {
    urn editVersion namespace description url
    properties { key value }
    ownerships { owner { name } role }
    tagAssignments { ...TagSource }
    terms { name }
    latestRun { state startedAt endedAt durationSeconds rowsWritten triggeredBy error }
  }
}
${TAG_SOURCE}
${DATASET_LINK}`;

/** @type {Operation<GqlJobNeighboursQuery, GqlJobNeighboursQueryVariables>} */
const NEIGHBOURS = /* GraphQL */ `query JobNeighbours(
  $ref: String!, $inputs: String, $outputs: String, $children: String, $dependsOn: String
) {
  job(ref: $ref) {
    inputs(first: 25, after: $inputs) { ...JobDatasets }
    outputs(first: 25, after: $outputs) { ...JobDatasets }
    children(first: 25, after: $children) { ...RelatedJobs }
    dependsOn(first: 25, after: $dependsOn) { ...RelatedJobs }
  }
}
fragment JobDatasets on DatasetConnection {
  totalCount
  pageInfo { hasNextPage endCursor }
  nodes { ...DatasetLink }
}
fragment RelatedJobs on JobConnection {
  totalCount
  pageInfo { hasNextPage endCursor }
  nodes { urn name latestRun { state } }
}
${DATASET_LINK}`;

/**
 * @param {Page} page
 * @param {string} ref
 * @returns {Promise<Child>}
 */
export async function overviewTab(page, ref) {
  /** @param {Record<string, string>} [cursors] */
  const neighbours = async (cursors) => present((await page.ask(NEIGHBOURS, { ref, ...cursors })).job);
  const [answer, first] = await Promise.all([page.ask(OVERVIEW, { ref }), neighbours()]);
  const job = present(answer.job);

  /** @type {(title: string, field: "inputs" | "outputs") => Child} */
  const datasets = (title, field) =>
    first[field].totalCount
      ? card(
          { title, aside: number(first[field].totalCount) },
          pagedList(
            first[field],
            async (after) => (await neighbours({ [field]: after }))[field],
            (dataset) => datasetLink(dataset),
          ),
        )
      : card(title, remark("None is known."));
  /** @type {(title: string, field: "children" | "dependsOn") => Child} */
  const jobs = (title, field) =>
    first[field].totalCount > 0 &&
    card(
      { title, aside: number(first[field].totalCount) },
      pagedList(first[field], async (after) => (await neighbours({ [field]: after }))[field], relatedJob),
    );

  const main = stack(
    descriptionCard(page, job),
    job.latestRun && latestRunCard(page, job.latestRun),
    h("div", { class: "dataset-pair" }, datasets("Inputs", "inputs"), datasets("Outputs", "outputs")),
    jobs("Child jobs", "children"),
    jobs("Waits for", "dependsOn"),
    propertiesCard(job.properties),
  );
  const details = card(
    "Details",
    facts([
      ["Namespace", job.namespace],
      ["Link", job.url && outsideLink(job.url)],
    ]),
    h("p", { class: "dataset-urn" }, literal(job.urn)),
  );
  return h("div", { class: "split" }, main, stack(labelsCard(page, job), details));
}

/** @param {GqlRelatedJobsFragment["nodes"][number]} job */
const relatedJob = (job) =>
  row(jobLink(job), job.latestRun && h("span", { class: "dataset-end" }, stateBadge(job.latestRun.state)));

/**
 * @param {Page} page
 * @param {NonNullable<NonNullable<GqlJobOverviewQuery["job"]>["latestRun"]>} run
 */
function latestRunCard(
  page,
  { state, startedAt, endedAt, durationSeconds, rowsWritten, triggeredBy, error },
) {
  const aside = h("a", { href: linkTo("job", page.ref, { tab: "runs" }) }, "See all");
  const isWithheld = state === "FAILED" && page.withheld.includes("Run.error");
  return card(
    { title: "Latest run", aside },
    facts([
      ["State", stateBadge(state)],
      startedAt ? ["Started", timeAgo(startedAt)] : ["Ended", endedAt && timeAgo(endedAt)],
      ["Duration", typeof durationSeconds === "number" && duration(durationSeconds)],
      ["Rows written", typeof rowsWritten === "number" && number(rowsWritten)],
      ["Trigger", triggeredBy],
    ]),
    error && codeBlock(error),
    isWithheld && remark("The server withholds error messages from your role."),
  );
}
