// Saves edits. All the editors of one thing share its version, and hear what the server now holds.

import { ApiError, ask } from "../core/api.js";

const EDITABLE = /* GraphQL */ `fragment Editable on Entity {
  ... on Dataset { editVersion description ownerships { ...EditedOwner } tagAssignments { ...EditedTag } terms { name } }
  ... on Column { editVersion description tagAssignments { ...EditedTag } terms { name } }
  ... on Job { editVersion description ownerships { ...EditedOwner } tagAssignments { ...EditedTag } terms { name } }
}
fragment EditedOwner on Ownership { owner { name } role authority }
fragment EditedTag on TagAssignment { tag { name } value authority reason }`;

/** @type {Operation<GqlSaveEditMutation, GqlSaveEditMutationVariables>} */
const SAVE = /* GraphQL */ `mutation SaveEdit($edit: AnnotationInput!) {
  annotate(input: [$edit]) { warnings entities { ...Editable } }
}
${EDITABLE}`;

/** @type {Operation<GqlReadEditedQuery, GqlReadEditedQueryVariables>} */
const READ = /* GraphQL */ `query ReadEdited($urn: String!, $isDataset: Boolean!, $isColumn: Boolean!, $isJob: Boolean!) {
  dataset(ref: $urn) @include(if: $isDataset) { ...Editable }
  column(ref: $urn) @include(if: $isColumn) { ...Editable }
  job(ref: $urn) @include(if: $isJob) { ...Editable }
}
${EDITABLE}`;

/**
 * @typedef {{ editVersion: number, description?: string | null, ownerships?: GqlEditedOwnerFragment[],
 *   tagAssignments: GqlEditedTagFragment[], terms: { name: string }[] }} Stored
 */

/** @typedef {Omit<GqlAnnotationInput, "ref">} Edit */

/** @type {WeakMap<Page, Map<string, Saver>>} */
const savers = new WeakMap();

/**
 * @param {Page} page
 * @param {import("./editors.js").Annotated} thing
 * @param {(stored: Stored) => void} onStored Called after each save or conflict, and at once if there has been one.
 */
export function saverOf(page, thing, onStored) {
  const byUrn = savers.get(page) ?? new Map();
  /** @type {Saver} */
  const saver = byUrn.get(thing.urn) ?? new Saver(page, thing.urn, thing.editVersion);
  savers.set(page, byUrn.set(thing.urn, saver));
  saver.listen((stored) => {
    thing.editVersion = stored.editVersion;
    onStored(stored);
  });
  return saver;
}

/** @param {unknown} error */
export const isConflict = (error) => error instanceof ApiError && error.code === "VERSION_CONFLICT";

/** @param {unknown} error The server numbers the input that it refuses, and here there is only one. */
export const reasonOf = (error) =>
  (error instanceof Error ? error.message : String(error)).replace(/^input\[0\]: /, "");

class Saver {
  /** @type {((stored: Stored) => void)[]} */
  #listeners = [];
  /** @type {Stored | undefined} */
  #stored;
  /** @type {Promise<unknown>} */
  #last = Promise.resolve();

  /**
   * @param {Page} page
   * @param {string} urn
   * @param {number} version
   */
  constructor(page, urn, version) {
    this.page = page;
    this.urn = urn;
    this.version = version;
  }

  /** @param {(stored: Stored) => void} listener */
  listen(listener) {
    this.#listeners.push(listener);
    if (this.#stored) listener(this.#stored);
  }

  /**
   * Edits go one at a time, since each needs the version that the last one left.
   * @param {Edit} edit
   * @param {() => void} [check] Runs when the edit's turn has come, and may throw to stop it.
   * @returns {Promise<string[]>} The server's warnings.
   */
  save(edit, check) {
    const saved = this.#last.then(check).then(() => this.#send(edit));
    this.#last = saved.catch(() => {});
    return saved;
  }

  /** @param {Edit} edit */
  async #send(edit) {
    try {
      const { annotate } = await this.page.ask(SAVE, {
        edit: { ...edit, ref: this.urn, expectedVersion: this.version },
      });
      this.#learn(annotate.entities[0]);
      return annotate.warnings;
    } catch (error) {
      if (isConflict(error)) await this.#read();
      throw error;
    }
  }

  async #read() {
    const { urn } = this;
    const [isDataset, isColumn, isJob] = ["dataset", "column", "job"].map((kind) =>
      urn.startsWith(`urn:${kind}:`),
    );
    const { dataset, column, job } = await ask(READ, { urn, isDataset, isColumn, isJob });
    this.#learn(dataset ?? column ?? job);
  }

  /** @param {GqlEditableFragment | null | undefined} entity */
  #learn(entity) {
    if (!entity || !("editVersion" in entity))
      throw new ApiError("It is no longer in the catalog.", "NOT_FOUND");
    this.#stored = entity;
    this.version = entity.editVersion;
    for (const listener of this.#listeners) listener(entity);
  }
}
