// All tags, or one with what carries it.

import { linkTo } from "../core/address.js";
import { h } from "../core/dom.js";
import { count } from "../core/format.js";
import { card, heading } from "../ui/layout.js";
import { empty } from "../ui/states.js";
import { pagedTable } from "../ui/tables.js";
import { countCell, labelLink, unknownLabel } from "./label-parts.js";
import { labelText } from "./label-text.js";
import { described, labelled } from "./labelled.js";

/** @type {Operation<GqlTagListQuery, GqlTagListQueryVariables>} */
const LIST = /* GraphQL */ `query TagList($after: String) {
  tags(after: $after) {
    totalCount
    pageInfo { hasNextPage endCursor }
    nodes { name description datasets { totalCount } columns { totalCount } jobs { totalCount } }
  }
}`;

/** @type {Operation<GqlTagPageQuery, GqlTagPageQueryVariables>} */
const TAG = /* GraphQL */ `query TagPage($name: String!) {
  tag(name: $name) {
    id name editVersion
    text: description
    datasets { totalCount }
    columns { totalCount }
    jobs { totalCount }
  }
}`;

/** @type {Operation<GqlDescribeTagMutation, GqlDescribeTagMutationVariables>} */
const DESCRIBE = /* GraphQL */ `mutation DescribeTag($input: TagInput!) {
  putTags(input: [$input]) { warnings }
}`;

/** @type {View} */
export default async function (page) {
  page.setTitle(page.ref || "Tags");
  if (!page.ref) return allTags(page);
  const load = async () => (await page.ask(TAG, { name: page.ref })).tag;
  const tag = await load();
  if (!tag) return unknownLabel(page, "tag");

  const description = labelText(page, "Description", tag, {
    read: load,
    write: async (description, expectedVersion) =>
      (await page.ask(DESCRIBE, { input: { name: tag.name, description, expectedVersion } })).putTags,
  });
  return [
    heading({ title: tag.name, symbol: "TAG", above: h("a", { href: linkTo("tag") }, "Tags") }),
    card("About", description),
    labelled(page, tag, "have this tag"),
  ];
}

/** @param {Page} page */
async function allTags(page) {
  /** @param {string | null} after */
  const load = async (after) => (await page.ask(LIST, { after })).tags;
  const first = await load(null);
  /** @type {import("../ui/tables.js").TableColumn<GqlTagListQuery["tags"]["nodes"][number]>[]} */
  const cells = [
    { title: "Tag", cell: ({ name, description }) => described(labelLink("tag", name), description) },
    countCell("Datasets", "tag", "datasets"),
    countCell("Columns", "tag", "columns"),
    countCell("Jobs", "tag", "jobs"),
  ];
  return [
    heading({ title: "Tags", symbol: "TAG", below: count(first.totalCount, "tag") }),
    h(
      "div",
      { class: "card label-list" },
      first.totalCount
        ? pagedTable(cells, first, load)
        : empty(
            "No tags yet",
            "They come from dbt, inventories and events. You can also add one on a dataset's page.",
          ),
    ),
  ];
}
