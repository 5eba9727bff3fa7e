// The description of an owner or a tag, or a term's definition.

import { isConflict, reasonOf } from "../editing/saving.js";
import { textEditor } from "../editing/text.js";

/** @typedef {{ text?: string | null, editVersion: number }} LabelText */

/**
 * @param {Page} page
 * @param {"Description" | "Definition"} title
 * @param {LabelText} label
 * @param {{
 *   write: (text: string, expectedVersion: number) => Promise<{ warnings: string[] }>,
 *   read: () => Promise<LabelText | null | undefined>,
 * }} server
 */
export function labelText(page, title, label, { write, read }) {
  async function reread() {
    const found = await read();
    if (!found) throw new Error("It is no longer in the catalog.");
    label = found;
  }

  /** @param {string} text */
  async function save(text) {
    const { warnings } = await write(text, label.editVersion).catch(async (error) => {
      if (isConflict(error)) await reread();
      throw error;
    });
    // The server masks secrets, so what it holds may not be what was typed.
    return reread().then(
      () => warnings,
      (error) => [...warnings, `Reload to see it. ${reasonOf(error)}`],
    );
  }

  return textEditor(page, title, { stored: () => label.text ?? "", save }).editor;
}
