// `/deepseek-tools` and its arguments.
import { writeSync } from "node:fs";
import { situation } from "./status.js";
import { switchModel } from "./switch.js";

/**
 * @import { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent"
 * @import { ActivityLog } from "../types/native.js"
 * @import { Runtime } from "./runtime.js"
 * @import { Answer } from "./switch.js"
 * @typedef {{ pi: ExtensionAPI, runtime: Runtime, log: ActivityLog, ctx: ExtensionContext }} Invocation
 */

const ARGUMENTS = Object.entries({
  on: "Put the current model in scope, and remember it",
  off: "Take the current model out of scope, and remember it",
  last: "The latest repairs, as sent and as run",
  settings: "Every setting, and the counts by rule and tool",
}).map(([value, description]) => ({ value, label: value, description }));

/** A whole word has no completion, or Enter would take that in place of sending it. @param {string} typed */
export function completeArgument(typed) {
  const start = typed.trimStart().toLowerCase();
  const found = ARGUMENTS.filter(({ value }) => value.startsWith(start) && value !== start);
  return found.length > 0 ? found : null;
}

/** @param {string} argument @param {Invocation} invocation */
export async function runCommand(argument, invocation) {
  const { ctx } = invocation;
  const { text, level } = await answer(argument.trim().toLowerCase(), invocation);
  if (ctx.hasUI) return ctx.ui.notify(text, level);
  // Pi sends `process.stdout` to stderr. In print mode the report is the answer; in JSON mode stdout holds events only.
  writeSync(ctx.mode === "print" && level === "info" ? 1 : 2, `${text}\n`);
  if (level === "error") process.exitCode = 1;
}

/** @param {string} argument @param {Invocation} invocation @returns {Promise<Answer>} */
async function answer(argument, { pi, runtime, log, ctx }) {
  switch (argument) {
    case "":
      return { text: log.overview(runtime.resolved, await situation(pi, runtime, ctx)), level: "info" };
    case "settings":
      return { text: log.details(runtime.resolved, await situation(pi, runtime, ctx)), level: "info" };
    case "last":
      return { text: log.latest(), level: "info" };
    case "on":
    case "off":
      return switchModel(runtime, ctx, argument === "on");
    default: {
      const known = ARGUMENTS.map(({ value }) => value).join(", ");
      return { text: `Unknown argument. /deepseek-tools takes one of ${known}, or none.`, level: "error" };
    }
  }
}
