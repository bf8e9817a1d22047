// A DSH plugin with one tool, whose schema has a pattern that DeepSeek rejects.
export const inject = ["tools"];

export const apply = (ctx) =>
  void ctx.tools.register({
    name: "label",
    description: "Sets a label.",
    parameters: {
      type: "object",
      properties: { name: { type: "string", pattern: "^[a-z]+$" }, tag: { type: "string", pattern: "^[^:\\0]+$" } },
    },
    output: { schema: { type: "string" }, render: (_args, text) => [{ type: "text", text }] },
    execute: async (args) => JSON.stringify(args),
  });
