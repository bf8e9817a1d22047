// Files as a recording's reads, writes and edits show them. It shares no code with the core, which it is used to judge.
import { posix } from "node:path";

/** @import { Exchange } from "./recordings.js" */
/** @typedef {{ oldText: string, newText: string }} Edit */

/** Stands for a line that was never shown. */
const GAP = "\ufffc";
const FOOTER = /\n\n\[[^\n]* to continue\.?\]$/;
const LAST_LINE = 1e6;

/** @param {string} text */
export const toLf = (text) => text.replaceAll("\r\n", "\n");

/** Only the two texts of each edit. @param {Record<string, any>} args @returns {Edit[] | undefined} */
export function editsOf(args) {
  const edits = Array.isArray(args.edits) ? args.edits : [args];
  const isEdit = (edit) => typeof edit?.oldText === "string" && typeof edit.newText === "string";
  if (edits.length === 0 || !edits.every(isEdit)) return undefined;
  return edits.map(({ oldText, newText }) => ({ oldText: toLf(oldText), newText: toLf(newText) }));
}

/** Where `part` stands in `text`, if it does so once. @param {string} text @param {string} part */
export function onlyPlace(text, part) {
  const start = text.indexOf(part);
  return part !== "" && start >= 0 && start === text.lastIndexOf(part) ? start : undefined;
}

/** @param {string} text @param {Edit[]} edits @returns {string | undefined} nothing, unless each has one place */
export function edited(text, edits) {
  const places = edits.map((edit) => ({ ...edit, start: onlyPlace(text, edit.oldText) }));
  if (places.some(({ start }) => start === undefined)) return undefined;
  let [result, end] = ["", 0];
  for (const { start, oldText, newText } of places.sort((a, b) => a.start - b.start)) {
    if (start < end) return undefined;
    result += text.slice(end, start) + newText;
    end = start + oldText.length;
  }
  return result + text.slice(end);
}

/** What is known of a file after a call to it that succeeded. @param {string | undefined} known @param {Exchange} exchange */
export function after(known, { call: { name, arguments: args }, output }) {
  if (name === "write") return typeof args.content === "string" ? toLf(args.content) : undefined;
  if (name === "edit") return known && editsOf(args) && edited(known, editsOf(args));
  if (name !== "read") return known;
  const first = Math.min(Math.max(Math.trunc(args.offset) || 1, 1), LAST_LINE) - 1;
  const shown = toLf(output.replace(FOOTER, "")).split("\n");
  const old = known?.split("\n") ?? [];
  const agrees = shown.every((line, at) => [line, GAP, undefined].includes(old[first + at]));
  const lines = agrees ? old : [];
  const length = FOOTER.test(output) ? Math.max(lines.length, first + shown.length + 1) : first + shown.length;
  return Array.from({ length }, (_, at) => shown[at - first] ?? lines[at] ?? GAP).join("\n");
}

/** The known lines, with one line for each gap. @param {string} known */
export const compact = (known) => known.replace(/(\ufffc\n)+/g, `${GAP}\n`);

/** Some recordings do not say where they ran, so a relative path is the absolute one that ends in it. */
export function isSamePath(left, right) {
  if (typeof left !== "string" || typeof right !== "string") return false;
  const [short, long] = [left, right].map(posix.normalize).sort((a, b) => a.length - b.length);
  return short === long || (long.startsWith("/") && long.endsWith(`/${short}`));
}

/** A name for a recorded path that cannot leave the folder it is used in. Its ending tells the language. */
export const scratchName = (path) =>
  `src/${posix
    .basename(String(path))
    .replace(/^\.*$|[^\w.-]/g, "_")
    .slice(-100)}`;

export class ShownFiles {
  /** @type {Map<string, string | undefined>} */
  #texts = new Map();

  /** @param {string} path */
  #key = (path) => (this.#texts.has(path) ? path : (this.#texts.keys().find((key) => isSamePath(key, path)) ?? path));

  /** @param {string} path */
  at = (path) => this.#texts.get(this.#key(path));

  /** @param {Exchange} exchange */
  learn(exchange) {
    const { path } = exchange.call.arguments;
    if (exchange.result.isError || typeof path !== "string") return;
    this.#texts.set(this.#key(path), after(this.at(path), exchange));
  }
}
