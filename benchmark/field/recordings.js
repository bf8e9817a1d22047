// Finds and reads recorded conversations: Pi's own files, packed with bzip2 or not, and JSON lists of Pi's messages.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";

/**
 * @import { AssistantMessage, Message, ToolCall, ToolResultMessage } from "@earendil-works/pi-ai"
 * @typedef {{ call: ToolCall, result: ToolResultMessage, output: string }} Exchange
 * @typedef {{ file: string, messages: Message[] }} Recording
 */

/** Text with these could be read as another call, with a path of its own. */
export const TAGS = /DSML|<\/?(?:[\w:]*(?:invoke|parameter|tool_call|function)|arg_)/i;
const ENDINGS = /\.(jsonl?|jsonl\.bz2)$/i;
const SKIPPED_FOLDERS = new Set([".git", "node_modules"]);

/** @param {string} path @returns {string[]} */
function filesIn(path) {
  if (!statSync(path).isDirectory()) return [path];
  return readdirSync(path, { withFileTypes: true }).flatMap((entry) => {
    if (entry.isDirectory()) return SKIPPED_FOLDERS.has(entry.name) ? [] : filesIn(join(path, entry.name));
    return entry.isFile() && ENDINGS.test(entry.name) ? [join(path, entry.name)] : [];
  });
}

/** @param {string} text */
function parse(text) {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** @param {string} file @returns {Message[]} */
function messagesIn(file) {
  const saved = readFileSync(file);
  const bytes = /\.bz2$/i.test(file) ? execFileSync("bzip2", ["-dc"], { input: saved, maxBuffer: Infinity }) : saved;
  const text = new TextDecoder().decode(bytes);
  const ofEntry = (entry) => (entry?.type === "compaction" ? { role: "compactionSummary" } : entry?.message);
  const entries = () => text.split("\n").map(parse);
  const isListed = (entry) => entry?.type === "message" || entry?.type === "compaction";
  const messages = /\.json$/i.test(file) ? parse(text) : entries().filter(isListed).map(ofEntry);
  const isPis = (message) => message?.role && (message.role !== "assistant" || Array.isArray(message.content));
  return Array.isArray(messages) ? messages.filter(isPis) : [];
}

/**
 * Each conversation once, however many copies of its file there are.
 * @param {string[]} paths
 * @param {(file: string, error: Error) => void} onUnreadable
 * @returns {Generator<Recording>}
 */
export function* recordings(paths, onUnreadable) {
  const seen = new Set();
  for (const file of paths.flatMap(filesIn).sort()) {
    let messages = [];
    try {
      messages = messagesIn(file);
    } catch (error) {
      onUnreadable(file, error);
    }
    if (!messages.some(({ role, stopReason }) => role === "assistant" && stopReason)) continue;
    const digest = createHash("sha256").update(JSON.stringify(messages)).digest("hex");
    if (!seen.has(digest)) yield { file, messages };
    seen.add(digest);
  }
}

/** @param {Message} message @param {"text" | "thinking"} [type] */
export const proseOf = ({ content = "" }, type = "text") =>
  typeof content === "string"
    ? content
    : (content ?? []).map((block) => (block.type === type ? block[type] : "")).join("");

/** @param {AssistantMessage} reply @returns {ToolCall[]} */
export const callsOf = ({ content }) => content.filter((block) => block.type === "toolCall");

/** Whether no reply follows this one before the user speaks. @param {Message[]} messages @param {number} index */
export function endsRun(messages, index) {
  let next = index + 1;
  while (next < messages.length && !["user", "assistant"].includes(messages[next].role)) next++;
  return messages[next]?.role !== "assistant";
}

/** Each call that has a result, by that result's index. @param {Message[]} messages @returns {Map<number, Exchange>} */
export function exchangesOf(messages) {
  const exchanges = new Map();
  let open = [];
  for (const [index, message] of messages.entries()) {
    if (message.role === "assistant") open = callsOf(message);
    const position = message.role === "toolResult" ? open.findIndex(({ id }) => id === message.toolCallId) : -1;
    if (position < 0) continue;
    const [call] = open.splice(position, 1);
    exchanges.set(index, { call: { arguments: {}, ...call }, result: message, output: proseOf(message) });
  }
  return exchanges;
}
