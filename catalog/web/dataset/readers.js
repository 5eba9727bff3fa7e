// Who read the dataset, as query logs show.

import { count, number } from "../core/format.js";
import { timeAgo } from "../ui/badges.js";
import { card } from "../ui/layout.js";
import { empty } from "../ui/states.js";
import { pagedTable } from "../ui/tables.js";
import { present, remark } from "./parts.js";

/** @type {Operation<GqlDatasetReadersQuery, GqlDatasetReadersQueryVariables>} */
const READERS = /* GraphQL */ `query DatasetReaders($ref: String!, $after: String) {
  dataset(ref: $ref) {
    readers(first: 50, after: $after) {
      totalCount
      pageInfo { hasNextPage endCursor }
      nodes { user count firstReadAt lastReadAt }
    }
  }
}`;

/** @type {import("./parts.js").Tab} */
export async function readersTab(page, { urn: ref }) {
  /** @param {string} [after] */
  const load = async (after) => present((await page.ask(READERS, { ref, after })).dataset).readers;
  const first = await load();
  if (!first.totalCount)
    return card(
      "Readers",
      empty("No read is known", "Readers come from query logs. It may be read where no log was ingested."),
    );
  return card(
    { title: "Readers", aside: `${count(first.totalCount, "reader")} in the query logs` },
    pagedTable(
      [
        { title: "User", cell: ({ user }) => user ?? remark("Not named in the log") },
        { title: "Last read", cell: ({ lastReadAt }) => timeAgo(lastReadAt) },
        { title: "First read", cell: ({ firstReadAt }) => timeAgo(firstReadAt) },
        { title: "Reads", cell: (reader) => number(reader.count), numeric: true },
      ],
      first,
      load,
    ),
  );
}
