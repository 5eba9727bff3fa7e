// The glossary, or one term with what it describes.

import { linkTo } from "../core/address.js";
import { h } from "../core/dom.js";
import { card, facts, heading } from "../ui/layout.js";
import { termChip } from "../ui/links.js";
import { glossary } from "./glossary.js";
import { pagedChips, unknownLabel } from "./label-parts.js";
import { labelText } from "./label-text.js";
import { labelled } from "./labelled.js";
import { PUT_TERM, termAdder } from "./new-term.js";

/** @type {Operation<GqlTermPageQuery, GqlTermPageQueryVariables>} */
const TERM = /* GraphQL */ `query TermPage($name: String!, $childrenAfter: String, $relatedAfter: String) {
  glossaryTerm(name: $name) {
    id name editVersion synonyms
    text: definition
    parent { name }
    children(after: $childrenAfter) { totalCount nodes { name } pageInfo { hasNextPage endCursor } }
    related(after: $relatedAfter) { totalCount nodes { name } pageInfo { hasNextPage endCursor } }
    datasets { totalCount }
    columns { totalCount }
    jobs { totalCount }
  }
}`;

/** @type {View} */
export default async function (page) {
  page.setTitle(page.ref || "Glossary");
  if (!page.ref) return glossary(page);
  const load = async (cursors = {}) => (await page.ask(TERM, { name: page.ref, ...cursors })).glossaryTerm;
  const term = await load();
  if (!term) return unknownLabel(page, "term");

  const { name, parent, synonyms } = term;
  const definition = labelText(page, "Definition", term, {
    read: load,
    write: async (definition, expectedVersion) =>
      (await page.ask(PUT_TERM, { input: { name, definition, expectedVersion } })).putGlossaryTerms,
  });
  const children = pagedChips(
    term.children,
    async (childrenAfter) => (await load({ childrenAfter }))?.children,
    termChip,
  );
  const related = pagedChips(
    term.related,
    async (relatedAfter) => (await load({ relatedAfter }))?.related,
    termChip,
  );
  const adder = termAdder(page, "Add a narrower term", { parent: name });
  return [
    heading({
      title: name,
      symbol: "GLOSSARY_TERM",
      above: h("a", { href: linkTo("term") }, "Glossary"),
      below: synonyms.length > 0 && h("p", null, `Also called ${synonyms.join(", ")}`),
      actions: adder?.button,
    }),
    adder?.form,
    h(
      "div",
      { class: "label-cards" },
      card("Meaning", definition),
      (parent || children || related) &&
        card(
          "Other terms",
          facts([
            ["Broader", parent && termChip(parent)],
            ["Narrower", children],
            ["Related", related],
          ]),
        ),
    ),
    labelled(page, term, "have this term"),
  ];
}
