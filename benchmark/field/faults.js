// Finds a recording's faults that have one reading. Only the recording decides that: the core has no say here.
import { isDeepStrictEqual } from "node:util";
import { call } from "../../__test__/support/model.js";
import { editsAsText, missedEdit } from "./edit-faults.js";
import { REACHED } from "./gate.js";
import { asPiRuns, hasOnlyOwnFields } from "./pi-tools.js";
import { callsOf, endsRun, exchangesOf, proseOf, TAGS } from "./recordings.js";
import { editsOf, ShownFiles, scratchName } from "./shown-files.js";

/**
 * @import { AssistantMessage } from "@earendil-works/pi-ai"
 * @import { Exchange, Recording } from "./recordings.js"
 * @typedef {"right" | "asked" | "bounced" | "wrong"} Outcome
 * @typedef {object} Fault
 * @property {string} kind
 * @property {number} index of its message
 * @property {string} where
 * @property {Play} [play] absent where there is no one reading
 * @typedef {object} Play
 * @property {{ files: object, reply: object }[]} [earlier] replies of an earlier run, each with the files that it meets
 * @property {object} [files]
 * @property {object[]} replies
 * @property {(run: any) => Outcome} judge
 */

const TOKEN = "(?:｜DSML｜)?";
const PARAMETER = new RegExp(
  `<${TOKEN}parameter name="(\\w+)" string="(true|false)">((?:(?!</${TOKEN}parameter>).)*)</${TOKEN}parameter>`,
  "gs",
);
const INVOKE = new RegExp(`<｜DSML｜invoke name="(\\w+)">((?:\\s*${PARAMETER.source})*)\\s*</${TOKEN}invoke>`, "gs");
const OPENER = new RegExp(`<${TOKEN}(tool_calls|function_calls)>`);
const EMPTY_BLOCK = new RegExp(`^${OPENER.source}\\s*</${TOKEN}\\1>\\s*$`);
const LASTING_ERROR = /filter|policy|risk|quota|balance|credit|context (?:length|size)|cancelled the run/i;

/** Judges by the calls that got as far as their tool, where the gate stops them. */
const reaches = (meant) => (run) => {
  const reached = run.results.filter(({ text }) => text.startsWith(REACHED));
  const actual = reached.map(({ tool, text }) => [tool, asPiRuns(tool, JSON.parse(text.split("\n")[1]))]);
  const expected = meant.map(({ name, arguments: args }) => [name, asPiRuns(name, args)]);
  if (!actual.every((one) => expected.some((other) => isDeepStrictEqual(one, other)))) return "wrong";
  if (actual.length < expected.length) return "bounced";
  return run.requests.length > 2 ? "asked" : "right";
};

/** A reply that is, or ends in, one whole block of calls to Pi's tools in DeepSeek's own markup. */
function leak(/** @type {AssistantMessage} */ reply) {
  const [reasoning, text] = [proseOf(reply, "thinking"), proseOf(reply)];
  const field = text.trim() ? "text" : "reasoning";
  const whole = { reasoning, text }[field];
  const before = whole.slice(0, Math.max(0, whole.search(OPENER)));
  const safe = (parameter, name, _, value) =>
    name === "path" ? parameter.replace(`>${value}</`, () => `>${scratchName(value)}</`) : parameter;
  const markup = whole.slice(before.length).replace(PARAMETER, safe);
  const isFenced = before.split("```").length % 2 === 0;
  if (!EMPTY_BLOCK.test(markup.replace(INVOKE, "")) || isFenced || TAGS.test(before)) return undefined;
  let calls;
  try {
    const entry = ([, name, isString, value]) => [name, isString === "true" ? value : JSON.parse(value)];
    const argumentsIn = (body) => Object.fromEntries(Array.from(body.matchAll(PARAMETER), entry));
    calls = Array.from(markup.matchAll(INVOKE), ([, name, body]) => ({ name, arguments: argumentsIn(body) }));
  } catch {
    return undefined;
  }
  const isPlain = ({ name, arguments: args }) =>
    hasOnlyOwnFields(name, args) &&
    asPiRuns(name, args) &&
    !TAGS.test(JSON.stringify(args)) &&
    (name !== "edit" || (editsOf(args) && args.edits.every?.((edit) => Object.keys(edit).length === 2)));
  if (calls.length === 0 || !calls.every(isPlain)) return undefined;
  // The prose keeps its shape, but no longer holds a path.
  const played = { [field]: before.replace(/(?<!<)\/|[\\~]/g, "_") + markup };
  const ifAsked = ({ messages }) => (messages.at(-1).role === "tool" ? { text: "Done." } : { calls });
  return { replies: [played, ifAsked], judge: reaches(calls) };
}

/** @param {AssistantMessage} reply @returns {Omit<Fault, "where"> | undefined} */
function faultOfLastReply(reply) {
  const [text, error] = [proseOf(reply), reply.errorMessage ?? ""];
  if (reply.stopReason === "error") {
    if (reply.content.length === 0 || LASTING_ERROR.test(error)) return { kind: "Other errors that ended a run" };
    const judge = ({ messages }) => (messages.at(-1).stopReason === "stop" ? "right" : "bounced");
    return { kind: "An error in mid-stream ends the run", play: { replies: [{ text: "The", error }], judge } };
  }
  if (reply.stopReason !== "stop" || callsOf(reply).length > 0) return undefined;
  const play = leak(reply);
  if (play)
    return { kind: `A whole DSML call ends the ${text.trim() ? "answer" : "reasoning"}, and the run stops`, play };
  if (/^\s*$|:\s*$|｜DSML｜[^\n]*\s*$/.test(text))
    return { kind: "Last replies that are empty, or end in a colon or a tag" };
}

/** An alternative that is plain text but for an open bracket can only have been meant as that text. */
function badPattern(/** @type {Exchange} */ { call: { name, arguments: args }, output }) {
  if (name !== "grep" || !output.includes("regex parse error")) return undefined;
  const pattern = String(args.pattern);
  const alternatives = pattern.match(/(?:\\.|\((?:\\.|[^\\()])*\)|[^\\|])+/gs) ?? [];
  const bare = (alternative) => alternative.replace(/\\\W/g, "");
  const isText = (one) =>
    !/[\\|*+?^$\n]/.test(bare(one)) && /[({[]/.test(bare(one).replace(/\([^()]*\)|\[.*?\]|\{\d.*?\}/g, ""));
  const lines = alternatives.filter(isText).map((alternative) => alternative.replace(/\\(\W)/g, "$1").trim());
  if (lines.length === 0) return undefined;
  const judge = ({ results: [{ isError, text }] }) => {
    if (isError) return "bounced";
    return lines.every((line) => text.includes(line)) ? "right" : "wrong";
  };
  const files = { "lines.txt": lines.map((line) => ` ${line} \n`).join("") };
  return { files, replies: [call("grep", { pattern, path: "lines.txt" })], judge };
}

/** The model's next call has the same values in other places, and works. Only the two shapes are played. */
function misshapen(/** @type {Exchange} */ { call: sent, output }, /** @type {Exchange | undefined} */ next) {
  if (!/^(?:Validation failed|Tool .* not found)/.test(output) || !next || next.result.isError) return undefined;
  const leaves = (value) => (value && typeof value === "object" ? Object.values(value).flatMap(leaves) : [value]);
  const [values, meantValues] = [sent, next.call].map((one) => leaves(one.arguments).sort());
  if (!hasOnlyOwnFields(next.call.name, next.call.arguments) || values.length === 0) return undefined;
  if (!isDeepStrictEqual(values, meantValues)) return undefined;
  const standIn = (_, value) => (typeof value === "string" ? `value${values.indexOf(value)}` : value);
  const shapeOf = ({ name, arguments: args }) => ({ name, arguments: JSON.parse(JSON.stringify(args, standIn)) });
  return { replies: [{ calls: [shapeOf(sent)] }], judge: reaches([shapeOf(next.call)]) };
}

/** @param {Exchange} exchange @param {string | undefined} known @param {Exchange[]} all */
function faultOfCall(exchange, known, all) {
  const [earlier, later] = [all.slice(0, all.indexOf(exchange)), all.slice(all.indexOf(exchange) + 1)];
  const { call, output } = exchange;
  const finders = {
    "`oldText` differs from the file only in whitespace": () => missedEdit(exchange, known, later, earlier),
    "A `grep` pattern is no regular expression": () => badPattern(exchange),
    "`edits` as text with raw line breaks": () => editsAsText(exchange, known),
    "The right values in the wrong fields": () => misshapen(exchange, later[0]),
  };
  for (const [kind, find] of TAGS.test(JSON.stringify(call.arguments)) ? [] : Object.entries(finders)) {
    const play = find();
    if (play) return { kind, play };
  }
  if (call.name === "bash") return { kind: "Commands that failed" };
  if (output.startsWith("Could not find"))
    return { kind: "Missed edits that differ by more, or whose file is not shown" };
  return { kind: output.startsWith("Validation failed") ? "Other invalid calls" : "Other failed calls" };
}

/** @param {Recording} recording @param {(reply: AssistantMessage) => boolean} isMeasured @returns {Generator<Fault>} */
export function* faultsIn({ file, messages }, isMeasured) {
  const [exchanges, files] = [exchangesOf(messages), new ShownFiles()];
  const inOrder = [...exchanges.values()];
  let counts = false;
  for (const [index, message] of messages.entries()) {
    const exchange = exchanges.get(index);
    let fault;
    if (message.role === "assistant") {
      counts = isMeasured(message);
      fault = counts && endsRun(messages, index) && faultOfLastReply(message);
    } else if (exchange?.result.isError && counts) {
      fault = faultOfCall(exchange, files.at(exchange.call.arguments.path), inOrder);
    }
    if (exchange) files.learn(exchange);
    if (fault) yield { ...fault, index, where: `${file}, message ${index + 1}` };
  }
}
