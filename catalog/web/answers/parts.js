// What the answer views share: lists, trails, readers and the download button.

import { append, fill, h } from "../core/dom.js";
import { count, dateTime } from "../core/format.js";
import { badge } from "../ui/badges.js";
import { icon } from "../ui/icons.js";
import { columnLink, datasetLink, ownerChip } from "../ui/links.js";
import { failure, isAbort } from "../ui/states.js";
import { pager } from "../ui/tables.js";

/** @typedef {{ dataset: GqlDatasetLinkFragment, column?: { name: string } | null }} Place */

const LONGEST_TRAIL = 7;

/** @type {Record<GqlLineageStatus, string>} */
export const LINEAGE_STATUSES = {
  SOURCE: "It is a source of record.",
  TRACED: "Every column is traced.",
  PARTIAL: "Some of its columns or statements are not traced.",
  TABLE_LEVEL: "The datasets that feed it are known, but not their columns.",
  UNKNOWN: "Nothing is known to feed it.",
};

/** @param {Place} place */
export const placeLink = ({ dataset, column }) =>
  column ? columnLink({ name: column.name, dataset }) : datasetLink(dataset);

/** @param {{ dataset: { name: string }, column?: { name: string } | null }} place */
export const placeName = ({ dataset, column }) => (column ? `${dataset.name}.${column.name}` : dataset.name);

/** @param {{ name: string }[]} things */
export const names = (things) => things.map(({ name }) => name).join("; ");

/** @param {{ name: string }[]} owners */
export const ownerChips = (owners) => (owners.length ? owners.map(ownerChip) : badge("No owner", "warn"));

/** @param {Child[]} children */
export const row = (...children) => h("div", { class: "row" }, children);

/** @param {Child[]} children */
export const note = (...children) => h("p", { class: "muted" }, children);

/**
 * @param {Child} label
 * @param {() => Child} content Built when it is first opened.
 */
export function fold(label, content) {
  const body = h("div", { class: "answer-body" });
  const ontoggle = () => body.hasChildNodes() || fill(body, content());
  return h("details", { class: "answer-fold", ontoggle }, h("summary", null, label), body);
}

/**
 * The places on a way, with arrows between. The middle of a long one opens on request.
 * @param {Place[]} places
 */
export function trail(places) {
  const list = h("ol", { class: "answer-trail", "aria-label": "Path" });
  /** @param {Place[]} some */
  const stops = (some) => some.map((place) => h("li", null, placeLink(place)));
  function showAll() {
    fill(list, stops(places));
    list.querySelectorAll("a")[2].focus();
  }
  const more = h("button", { type: "button", onclick: showAll }, `${places.length - 4} more`);
  if (places.length <= LONGEST_TRAIL) fill(list, stops(places));
  else fill(list, stops(places.slice(0, 2)), h("li", null, more), stops(places.slice(-2)));
  return list;
}

/**
 * @template Item
 * @param {Item[]} items
 * @param {(item: Item) => Child} draw
 */
export function list(items, draw) {
  const entries = items.map((item) => h("li", null, draw(item)));
  return h("ul", { class: "answer-list" }, entries);
}

/**
 * @template Item
 * @param {Connection<Item>} first
 * @param {(after: string) => Promise<Connection<Item> | null | undefined>} next
 * @param {(item: Item) => Child} draw
 */
export function pagedList(first, next, draw) {
  const holder = list([], draw);
  return [holder, pager(first, next, (item) => append(holder, h("li", null, draw(item))))];
}

/** @param {{ user?: string | null }} reader */
export const readerName = ({ user }) => user ?? "an unnamed user";

/** @param {{ user?: string | null, count: number, lastReadAt: string }} reader */
export function readerLine(reader) {
  const reads = `${count(reader.count, "read")}, the last on ${dateTime(reader.lastReadAt)}`;
  return [h("span", { class: "prose" }, readerName(reader)), h("small", null, reads)];
}

/**
 * A value that the server may keep from this viewer. Its absence must not read as "there is none".
 * @param {Page} page
 * @param {string} field
 * @param {string} what
 */
export const withheld = (page, field, what) =>
  page.withheld.includes(field) && note(`Your role does not show ${what}.`);

/** @param {() => Promise<void>} download Saves nothing unless every page arrives. */
export function csvButton(download) {
  const label = h("span", null, "Download CSV");
  const button = h("button", { type: "button", onclick: start }, icon("download"), label);
  const holder = row(button);
  async function start() {
    if (button.ariaBusy) return;
    holder.querySelector(".notice")?.remove();
    [button.ariaBusy, label.textContent] = ["true", "Fetching every page…"];
    try {
      await download();
    } catch (error) {
      if (!isAbort(error)) append(holder, failure(error));
    }
    [button.ariaBusy, label.textContent] = [null, "Download CSV"];
  }
  return holder;
}
