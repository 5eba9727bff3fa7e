// Editors that change a thing in place. A viewer whose role does not allow that gets the same, without controls.

/**
 * What can be annotated: a dataset, a column or a job. Each editor saves with `editVersion` and then updates it.
 * @typedef {{ urn: string, editVersion: number }} Annotated
 */

export { descriptionEditor } from "./description.js";
export { labelsEditor } from "./labels.js";
