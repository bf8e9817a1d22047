// Gathers what the reports of `/deepseek-tools` need from Pi and from the features.
import { subagentRows } from "./subagents.js";

/**
 * @import { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent"
 * @import { Situation } from "../types/native.js"
 * @import { Runtime } from "./runtime.js"
 */

/** Pi leaves a column free on each side of a message. */
const MARGINS = 2;

/**
 * @param {ExtensionAPI} pi
 * @param {Runtime} runtime
 * @param {ExtensionContext} ctx
 * @returns {Promise<Situation>}
 */
export async function situation(pi, runtime, ctx) {
  const { model } = ctx;
  const { columns } = process.stdout;
  const sources = [() => subagentRows(pi, ctx.cwd), ...runtime.statusRows];
  const rows = sources.map((rowsOf) => runtime.safely("the status report", () => rowsOf(ctx))(null, ctx));
  return {
    model: model && { provider: model.provider, id: model.id },
    rows: (await Promise.all(rows)).flatMap((some) => some ?? []),
    tokens: promptTokens(ctx),
    width: ctx.mode === "tui" && columns > MARGINS ? columns - MARGINS : undefined,
  };
}

/** @param {ExtensionContext} ctx */
function promptTokens(ctx) {
  const tokens = { cached: 0, uncached: 0 };
  for (const entry of ctx.sessionManager.getBranch()) {
    if (entry.type !== "message" || entry.message.role !== "assistant") continue;
    const { input = 0, cacheRead = 0, cacheWrite = 0 } = entry.message.usage ?? {};
    tokens.cached += cacheRead;
    tokens.uncached += input + cacheWrite;
  }
  return tokens;
}
