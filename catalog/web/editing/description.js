// The description of a dataset, a column or a job.

import { ApiError } from "../core/api.js";
import { saverOf } from "./saving.js";
import { textEditor } from "./text.js";

/**
 * @param {Page} page
 * @param {import("./editors.js").Annotated & { description?: string | null }} thing
 * @returns {HTMLElement}
 */
export function descriptionEditor(page, thing) {
  const stored = () => thing.description ?? "";
  const { editor, draw } = textEditor(page, "Description", {
    stored,
    save: (description, seen) => save({ description }, seen),
    restore: (seen) => save({ reset: ["DESCRIPTION"] }, seen),
    canRestore: () => thing.editVersion > 0,
  });
  if (!page.canEdit) return editor;

  const first = stored();
  const saver = saverOf(page, thing, ({ description }) => {
    thing.description = description;
    editor.classList.toggle("edit-changed", stored() !== first);
    draw();
  });

  /**
   * @param {import("./saving.js").Edit} edit
   * @param {string} seen
   */
  function save(edit, seen) {
    // Another editor of this thing may have learnt a newer version since the form opened.
    return saver.save(edit, () => {
      if (stored() !== seen) throw new ApiError("The description has changed.", "VERSION_CONFLICT");
    });
  }

  return editor;
}
