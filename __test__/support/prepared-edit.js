// Pi extension with the shape of pi-hashline-edit: an `edit` of its own, whose `prepareArguments` takes older forms.
const text = { type: "string" };
const closed = (properties, required = Object.keys(properties)) => ({
  type: "object",
  properties,
  required,
  additionalProperties: false,
});
const op = (name) => ({ ...text, enum: [name] });
const item = {
  anyOf: [
    closed({ op: op("replace"), pos: text, lines: { type: "array", items: text } }),
    closed({ op: op("replace_text"), oldText: text, newText: text }),
  ],
};

export default function (pi) {
  pi.registerTool({
    name: "edit",
    label: "edit",
    description: "edit",
    parameters: closed(
      { path: { ...text, pattern: "^[a-z.]+$" }, edits: { type: "array", items: item }, tries: { type: "integer" } },
      ["path", "edits"],
    ),
    prepareArguments({ path, file_path, edits, old_text, new_text, oldText = old_text, newText = new_text, ...rest }) {
      const list =
        typeof edits === "string" && edits.endsWith("]") ? JSON.parse(edits) : (edits ?? [{ oldText, newText }]);
      const each = Array.isArray(list) ? list.map((edit) => ({ op: "replace_text", ...edit })) : list;
      return { ...rest, path: (path ?? file_path).toLowerCase(), edits: each };
    },
    execute: async (_id, args) => ({ content: [{ type: "text", text: `ran ${JSON.stringify(args)}` }], details: {} }),
  });
}
