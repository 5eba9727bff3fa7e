// All owners, or one with what it owns.

import { linkTo } from "../core/address.js";
import { h } from "../core/dom.js";
import { count, words } from "../core/format.js";
import { badge } from "../ui/badges.js";
import { card, facts, heading } from "../ui/layout.js";
import { outsideLink, ownerChip } from "../ui/links.js";
import { empty } from "../ui/states.js";
import { pagedTable } from "../ui/tables.js";
import { countCell, labelLink, pagedChips, unknownLabel } from "./label-parts.js";
import { labelText } from "./label-text.js";
import { described, labelled } from "./labelled.js";

/** @type {Operation<GqlOwnerListQuery, GqlOwnerListQueryVariables>} */
const LIST = /* GraphQL */ `query OwnerList($after: String) {
  owners(after: $after) {
    totalCount
    pageInfo { hasNextPage endCursor }
    nodes { name kind email description datasets { totalCount } jobs { totalCount } }
  }
}`;

/** @type {Operation<GqlOwnerPageQuery, GqlOwnerPageQueryVariables>} */
const OWNER = /* GraphQL */ `query OwnerPage($name: String!, $teamsAfter: String, $membersAfter: String) {
  owner(name: $name) {
    id name kind email editVersion
    text: description
    contacts { channel address }
    teams(after: $teamsAfter) { totalCount nodes { name } pageInfo { hasNextPage endCursor } }
    members(after: $membersAfter) { totalCount nodes { name } pageInfo { hasNextPage endCursor } }
    datasets { totalCount }
    jobs { totalCount }
  }
}`;

/** @type {Operation<GqlDescribeOwnerMutation, GqlDescribeOwnerMutationVariables>} */
const DESCRIBE = /* GraphQL */ `mutation DescribeOwner($input: OwnerInput!) {
  putOwners(input: [$input]) { warnings }
}`;

/** @type {View} */
export default async function (page) {
  page.setTitle(page.ref || "Owners");
  if (!page.ref) return allOwners(page);
  const load = async (cursors = {}) => (await page.ask(OWNER, { name: page.ref, ...cursors })).owner;
  const owner = await load();
  if (!owner) return unknownLabel(page, "owner");

  const { name, kind, email, contacts } = owner;
  const description = labelText(page, "Description", owner, {
    read: load,
    write: async (description, expectedVersion) =>
      (await page.ask(DESCRIBE, { input: { name, description, expectedVersion } })).putOwners,
  });
  const ways = facts([
    ["Email", emailLink(email)],
    ...contacts.map(
      ({ channel, address }) => /** @type {[string, Child]} */ ([channel, outsideLink(address)]),
    ),
  ]);
  const teams = pagedChips(owner.teams, async (teamsAfter) => (await load({ teamsAfter }))?.teams, ownerChip);
  const members = pagedChips(
    owner.members,
    async (membersAfter) => (await load({ membersAfter }))?.members,
    ownerChip,
  );
  return [
    heading({
      title: name,
      symbol: "OWNER",
      above: h("a", { href: linkTo("owner") }, "Owners"),
      below: kind && badge(words(kind)),
    }),
    h(
      "div",
      { class: "label-cards" },
      card("About", description),
      card(
        "Contact",
        email || contacts.length ? ways : h("p", { class: "muted" }, "No way to reach them is known."),
      ),
      teams && card("Teams", teams),
      members && card("Members", members),
    ),
    labelled(page, owner, "have this owner"),
  ];
}

/** @param {Page} page */
async function allOwners(page) {
  /** @param {string | null} after */
  const load = async (after) => (await page.ask(LIST, { after })).owners;
  const first = await load(null);
  /** @type {import("../ui/tables.js").TableColumn<GqlOwnerListQuery["owners"]["nodes"][number]>[]} */
  const cells = [
    {
      title: "Owner",
      cell: ({ name, kind, description }) =>
        described([labelLink("owner", name), " ", kind && badge(words(kind))], description),
    },
    { title: "Email", cell: ({ email }) => emailLink(email) },
    countCell("Datasets", "owner", "datasets"),
    countCell("Jobs", "owner", "jobs"),
  ];
  return [
    heading({
      title: "Owners",
      symbol: "OWNER",
      below: count(first.totalCount, "team or person", "teams and people"),
    }),
    h(
      "div",
      { class: "card label-list" },
      first.totalCount
        ? pagedTable(cells, first, load)
        : empty(
            "No owners yet",
            "They come from dbt, inventories and events. You can also add one on a dataset's page.",
          ),
    ),
  ];
}

/** @param {string | null | undefined} email Encoded, so that it cannot add a recipient or a body. */
function emailLink(email) {
  return (
    email &&
    h("a", { href: `mailto:${encodeURIComponent(email.toWellFormed()).replaceAll("%40", "@")}` }, email)
  );
}
