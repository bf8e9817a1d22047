// What the core needs to know of Pi to judge a call: its tools, and the conversation so far.
import { schemaText } from "../patch.js";

/**
 * @import { ExtensionAPI, ExtensionContext, ToolInfo } from "@earendil-works/pi-coding-agent"
 * @import { Toolbox } from "../types/native.js"
 * @import { Runtime } from "./runtime.js"
 */

/** @template T @param {T[]} before @param {T[]} now @param {(a: T, b: T) => boolean} [same] */
export function sameItems(before, now, same) {
  if (before.length !== now.length) return false;
  for (let i = 0; i < now.length; i++) if (before[i] !== now[i] && !same?.(before[i], now[i])) return false;
  return true;
}

/** @param {ToolInfo} a @param {ToolInfo} b */
const sameSchema = (a, b) => a.parameters === b.parameters && a.name === b.name;

/** The core's view of Pi's tools, rebuilt only when they change. */
export class ToolboxCache {
  /** @type {ToolInfo[]} */
  #all = [];
  /** @type {string[]} */
  #active = [];
  /** @type {Toolbox | undefined} */
  last;
  /** Pi's own active tools in `last`. A call under one of these names keeps it. @type {Set<string>} */
  settled = new Set();

  /** @param {ExtensionAPI} pi @param {Runtime} runtime @param {string} cwd */
  constructor(pi, runtime, cwd) {
    this.pi = pi;
    this.runtime = runtime;
    this.cwd = cwd;
  }

  current() {
    const all = this.pi.getAllTools();
    const active = this.pi.getActiveTools();
    if (this.last && sameItems(this.#all, all, sameSchema) && sameItems(this.#active, active)) return this.last;
    const specs = all.map(({ name, parameters, annotations, sourceInfo }) => ({
      name,
      parameters: schemaText(parameters),
      inactive: !active.includes(name),
      readOnly: annotations?.readOnlyHint === true,
      piBuiltIn: sourceInfo.source === "builtin",
    }));
    [this.#all, this.#active] = [all, active];
    this.settled = new Set(
      active.filter((name) => all.some(({ sourceInfo }) => sourceInfo.path === `builtin:${name}`)),
    );
    this.last = this.runtime.native.createToolbox(specs, this.runtime.settings.recovery === true, this.cwd);
    return this.last;
  }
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
