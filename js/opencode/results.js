// The text of a tool's result, in the forms that OpenCode has for it.

/** @typedef {string | ReadonlyArray<{ type: string, text?: string | null }> | undefined} Content */

/** @template {{ type: string }} Part @param {string | ReadonlyArray<Part> | undefined} content */
export const partsOf = (content = []) =>
  typeof content === "string" ? [{ type: /** @type {const} */ ("text"), text: content }] : content;

/** @param {Content} content */
export const textOf = (content) =>
  partsOf(content)
    .flatMap((part) => part.text ?? [])
    .join("\n");

/** Some providers use the same ids in every reply. @param {{ messageID: string, id: string }} call */
export const callKey = ({ messageID, id }) => `${messageID} ${id}`;
