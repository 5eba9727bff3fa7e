// How many things of each kind a change affects.

import { h } from "../core/dom.js";
import { number, words } from "../core/format.js";
import { icon } from "../ui/icons.js";
import { stat } from "../ui/layout.js";
import { row } from "./parts.js";

/** @typedef {import("./impact-query.js").Impact} Impact */

/** @param {Impact} impact */
export function figures(impact) {
  const { breaking, counts } = impact;
  if (!counts.length) return null;
  const tone = breaking ? "bad" : undefined;
  const broken = stat({
    label: "Would break",
    value: number(breaking),
    note: "of the affected datasets and jobs",
    tone,
  });
  const totals = ["DATASET", "COLUMN", "JOB"].map((entity) => {
    const { certain, possible } = countOf(impact, entity);
    const note = possible > 0 && `and possibly ${number(possible)} more`;
    return stat({ label: `${words(entity)}s affected`, value: number(certain), note });
  });
  const kinds = counts.map(
    ({ kind, certain, possible }) =>
      kind &&
      h(
        "span",
        { class: "chip" },
        icon(kind),
        `${kind === "UNKNOWN" ? "Other" : words(kind)}s: `,
        [certain && number(certain), possible && `possibly ${number(possible)}`]
          .filter(Boolean)
          .join(", and "),
      ),
  );
  return [h("div", { class: "stats" }, broken, totals), kinds.some(Boolean) && row(kinds)];
}

/**
 * @param {Impact} impact
 * @param {string} entity
 */
function countOf({ counts }, entity) {
  const total = { certain: 0, possible: 0 };
  for (const each of counts.filter((count) => count.entityKind === entity)) {
    total.certain += each.certain;
    total.possible += each.possible;
  }
  return total;
}
