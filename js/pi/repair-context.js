// What the core needs to know of Pi to judge a call: its tools, and the conversation so far.
import { schemaText } from "../patch.js";

/**
 * @import { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent"
 * @import { Toolbox } from "../types/native.js"
 * @import { Runtime } from "./runtime.js"
 */

/**
 * The core's view of Pi's tools, rebuilt only when they change.
 * @param {ExtensionAPI} pi
 * @param {Runtime} runtime
 * @param {string} cwd
 */
export function watchToolbox(pi, { native, settings }, cwd) {
  /** @type {{ all: ReturnType<ExtensionAPI["getAllTools"]>, active: string[], toolbox: Toolbox } | undefined} */
  let known;
  return () => {
    const [all, active] = [pi.getAllTools(), pi.getActiveTools()];
    if (
      known?.all.length === all.length &&
      known.active.length === active.length &&
      known.all.every((tool, i) => tool.parameters === all[i].parameters && tool.name === all[i].name) &&
      known.active.every((name, i) => name === active[i])
    ) {
      return known.toolbox;
    }
    const specs = all.map(({ name, parameters, annotations, sourceInfo }) => ({
      name,
      parameters: schemaText(parameters),
      inactive: !active.includes(name),
      readOnly: annotations?.readOnlyHint === true,
      piBuiltIn: sourceInfo.source === "builtin",
    }));
    known = { all, active, toolbox: new native.Toolbox(specs, settings.recovery === true, cwd) };
    return known.toolbox;
  };
}

/** @param {ExtensionContext} ctx */
export const storedCalls = (ctx) =>
  ctx.sessionManager
    .getBranch()
    .flatMap((entry) => (entry.type === "message" && entry.message.role === "assistant" ? entry.message.content : []))
    .filter((block) => block.type === "toolCall");

/**
 * The texts that the model could be repeating and that hold `word`: everything in the conversation but its own prose.
 * @param {ExtensionContext} ctx
 * @param {string} word
 */
export function earlierTexts(ctx, word) {
  /** @type {string[]} */
  const found = [];
  /** @param {unknown} value */
  function collect(value) {
    if (typeof value === "string" && value.includes(word)) found.push(value);
    else if (typeof value === "object" && value) Object.values(value).forEach(collect);
  }
  collect(ctx.getSystemPrompt());
  for (const entry of ctx.sessionManager.getBranch()) {
    if (entry.type !== "message") collect(entry);
    else if (entry.message.role === "assistant")
      collect(entry.message.content.map((block) => "arguments" in block && block.arguments));
    else if (entry.message.role !== "system") collect(entry.message);
  }
  return found;
}
