// Gathers and shows the report of `/deepseek-tools`.
import { writeSync } from "node:fs";

/**
 * @import { ExtensionContext } from "@earendil-works/pi-coding-agent"
 * @import { ActivityLog } from "../types/native.js"
 * @import { Runtime } from "./runtime.js"
 */

/**
 * @param {Runtime} runtime
 * @param {ActivityLog} log
 * @param {ExtensionContext} ctx
 */
export async function showStatus(runtime, log, ctx) {
  const { model } = ctx;
  const rows = runtime.statusRows.map((rowsOf) => runtime.safely("the status report", () => rowsOf(ctx))(null, ctx));
  const report = log.overview(runtime.resolved, {
    model: model && { provider: model.provider, id: model.id },
    rows: (await Promise.all(rows)).flatMap((some) => some ?? []),
    tokens: promptTokens(ctx),
  });
  if (ctx.hasUI) ctx.ui.notify(report, "info");
  // Pi sends `process.stdout` to stderr. In print mode the report is the answer; in JSON mode stdout holds events only.
  else writeSync(ctx.mode === "print" ? 1 : 2, `${report}\n`);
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
