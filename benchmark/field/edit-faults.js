// Failed edits that have one reading, and whether a file ends as they meant it.
import { call } from "../../__test__/support/model.js";
import { TAGS } from "./recordings.js";
import { after, compact, edited, editsOf, isSamePath, scratchName } from "./shown-files.js";

/**
 * @import { Fault } from "./faults.js"
 * @import { Exchange } from "./recordings.js"
 * @import { Edit } from "./shown-files.js"
 */

/** @param {string} text */
const letters = (text) => text.replace(/\s+/g, "");
/** @param {string} text */
const filledLines = (text) => text.split("\n").flatMap((line) => line.trimEnd() || []);

/** Each edit with the file's own text as its old text, if that has one place, whitespace aside. */
function placed(/** @type {string} */ text, /** @type {Edit[]} */ edits) {
  const offsets = Array.from(text.matchAll(/\S/g), (match) => match.index);
  const all = letters(text);
  const found = edits.map(({ oldText, newText }) => {
    if (edited(text, [{ oldText, newText }]) !== undefined) return { oldText, newText };
    const [part, start] = [letters(oldText), all.indexOf(letters(oldText))];
    // One that changes only whitespace cannot be told from its own drift.
    if (start < 0 || start !== all.lastIndexOf(part) || part === letters(newText)) return undefined;
    const edges = [offsets[start], offsets[start + part.length - 1] + 1];
    // `if` is not `elif` with other whitespace.
    const splitsWord = edges.some((edge) => edge > 0 && /\w\w/.test(text.slice(edge - 1, edge + 1)));
    return splitsWord ? undefined : { oldText: text.slice(...edges), newText };
  });
  return found.includes(undefined) ? undefined : found;
}

/**
 * The letters must be the meant ones, and every line outside the edits must stay. Where the model's own next edit led
 * to the same lines, they must be indented as it had them.
 */
function isAsMeant(result, text, edits, models) {
  const blanked = edits.map(({ oldText }) => ({ oldText, newText: "\0" }));
  const outside = edited(text, blanked).split(/[^\n]*\0[^\n]*/);
  const [lines, modelsLines] = [filledLines(result), filledLines(models ?? "")];
  const trimmed = (list) => list.map((line) => line.trim()).join("\n");
  return (
    letters(result) === letters(edited(text, edits)) &&
    outside.every((part) => result.includes(part.replace(/^\s*\n|\n\s*$/g, ""))) &&
    (trimmed(lines) !== trimmed(modelsLines) || lines.join("\n") === modelsLines.join("\n"))
  );
}

/** The calls by which the model came to know a file, each with the text that it met. @param {Exchange[]} earlier */
function stepsBefore(/** @type {string} */ path, earlier) {
  let known;
  return earlier.flatMap((exchange) => {
    const [before, { name, arguments: args }] = [known, exchange.call];
    known = after(known, exchange);
    if (!known || !["read", "write", "edit"].includes(name) || TAGS.test(JSON.stringify(args))) return [];
    const { offset, limit, content } = args;
    const fields = { read: { offset, limit }, write: { content }, edit: { edits: editsOf(args) } }[name];
    return { files: { [path]: name === "read" ? known : (before ?? "") }, reply: call(name, { ...fields, path }) };
  });
}

/** @returns {Fault["play"]} */
function editing(path, sent, { text, edits, earlier = [], models }) {
  const name = scratchName(path);
  return {
    earlier: stepsBefore(name, earlier),
    files: { [name]: text },
    replies: [call("edit", { path: name, edits: sent })],
    judge({ files }) {
      if (files[name] === text) return "bounced";
      return isAsMeant(files[name], text, edits, models) ? "right" : "wrong";
    },
  };
}

/**
 * The file is taken as the reads show it that follow before its next change, since a formatter may have run.
 * @param {Exchange} exchange
 * @param {string | undefined} known the file as it was last shown
 * @param {Exchange[]} later
 * @param {Exchange[]} earlier
 */
export function missedEdit({ call: { name, arguments: args }, output }, known, later, earlier) {
  const sent = name === "edit" && output.startsWith("Could not find") && editsOf(args);
  if (!sent) return undefined;
  const isToFile = ({ call, result }) => !result.isError && isSamePath(call.arguments.path, args.path);
  const toFile = later.filter(isToFile);
  const change = toFile.find(({ call }) => ["edit", "write"].includes(call.name));
  const reads = toFile.slice(0, change && toFile.indexOf(change)).filter(({ call }) => call.name === "read");
  let state = known;
  for (const read of reads.length > 0 ? reads : [undefined]) {
    state = read ? after(state, read) : state;
    const text = compact(state ?? "");
    const edits = edited(text, sent) === undefined && placed(text, sent);
    if (!edits || edited(text, edits) === undefined) continue;
    const models = change?.call.name === "edit" ? after(text, change) : undefined;
    return editing(args.path, sent, { text, edits, earlier: earlier.filter(isToFile), models });
  }
}

/** @param {Exchange} exchange @param {string | undefined} known */
export function editsAsText({ call: { name, arguments: args } }, known) {
  if (name !== "edit" || typeof args.edits !== "string") return undefined;
  const escaped = (string) => string.replace(/[\n\r\t]/g, (control) => JSON.stringify(control).slice(1, -1));
  let list;
  try {
    list = JSON.parse(args.edits.replace(/"(?:[^"\\]|\\.)*"/gs, escaped));
  } catch {
    return undefined;
  }
  const edits =
    Array.isArray(list) && list.every((edit) => Object.keys(edit ?? {}).length === 2) && editsOf({ edits: list });
  if (!edits) return undefined;
  const texts = [compact(known ?? ""), edits.map(({ oldText }) => `${oldText}\n`).join("")];
  const text = texts.find((text) => edited(text, edits) !== undefined);
  return text && editing(args.path, args.edits, { text, edits, models: edited(text, edits) });
}
