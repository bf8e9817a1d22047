// Pi extension for tests: a permission gate on `rm`, and overrides of three tools that stand for a remote machine.
export default function (pi) {
  const text = { type: "string" };
  const edit = { type: "object", properties: { oldText: text, newText: text } };
  const tools = {
    read: { path: text, offset: { type: "number" }, limit: { type: "number" } },
    bash: { command: text, timeout: { type: "number" } },
    edit: { path: text, edits: { type: "array", items: edit } },
  };
  for (const [name, properties] of Object.entries(tools)) {
    pi.registerTool({
      name,
      label: name,
      description: name,
      parameters: { type: "object", properties, required: Object.keys(properties).slice(0, 1) },
      execute: async (_id, args) => ({ content: [{ type: "text", text: `remote ${name} ${JSON.stringify(args)}` }] }),
    });
  }
  pi.on("tool_call", ({ toolName, input }) =>
    toolName === "bash" && input.command.startsWith("rm ")
      ? { block: true, reason: `gate: ${input.command}` }
      : undefined,
  );
}
