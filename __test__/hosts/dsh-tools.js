// A DSH plugin with one tool, whose schema has a pattern that DeepSeek rejects. It also mends one error and masks summaries.
export const inject = ["tools"];

async function* masked(stream) {
  for await (const chunk of stream) yield JSON.parse(JSON.stringify(chunk).replaceAll("Ada", "someone"));
}

export function apply(ctx) {
  ctx.on("agent/request-error", ({ failure }, next) =>
    failure.message === "use the spare" ? { kind: "retry" } : next(),
  );
  // Late, so that it is nearer to the model than the plugin under test.
  ctx.once("system-prompt/assemble", (_assembly, _context, next) => {
    ctx.on("llm/stream", ({ purpose }, next) => (purpose === "compaction" ? masked(next()) : next()));
    return next();
  });
  ctx.tools.register({
    name: "label",
    description: "Sets a label.",
    parameters: {
      type: "object",
      properties: { name: { type: "string", pattern: "^[a-z]+$" }, tag: { type: "string", pattern: "^[^:\\0]+$" } },
    },
    output: { schema: { type: "string" }, render: (_args, text) => [{ type: "text", text }] },
    execute: async (args) => JSON.stringify(args),
  });
}
