// Pi extension for tests. `tools` answer with the arguments they received, `active` sets the active tools, and with
// `dryRun` every call that gets as far as running is blocked with "reached the tool". `/reload-now` reloads over RPC.
import { readFileSync } from "node:fs";

export default function (pi) {
  const { tools = [], active, dryRun } = JSON.parse(readFileSync(process.env.ECHO_TOOLS, "utf8"));
  const execute = async (_id, args) => ({ content: [{ type: "text", text: JSON.stringify(args) }], details: {} });
  for (const tool of tools) pi.registerTool({ label: tool.name, description: tool.name, execute, ...tool });
  if (active) pi.on("session_start", () => pi.setActiveTools(active));
  if (dryRun) pi.on("tool_call", () => ({ block: true, reason: "reached the tool" }));
  pi.registerCommand("reload-now", { handler: (_args, ctx) => ctx.reload() });
}
