// Follows one call as it streams.
import { sameItems } from "./conversation.js";

/**
 * @import { AssistantMessage, ToolCall } from "@earendil-works/pi-ai"
 * @import { Conversation } from "../types/native.js"
 * @import { SentBlock } from "../boundary.js"
 */

/**
 * @typedef {object} CallStream
 * @property {ToolCall} call
 * @property {string} text by `message_end`, Pi has rounded long numbers and turned a regex's `\b` into a backspace
 * @property {number} probedAt
 * @property {unknown[]} [parts] of what Pi made of the text, which an earlier extension may change
 * @property {object} [hidden] arguments that are too deep to leave on the call
 * @property {string} [wrongName] the name as sent, while the block has the real one
 */

const RAW_TEXT_MARK = "Received arguments:\n";
/** Pi serialises a streaming call for its TUI and its event stream, and overflows its stack some thousands of levels down. */
const HARMFUL_DEPTH = 1000;

/**
 * Shows each block of a reply to `onBlock` as the provider adds it. In a burst the provider runs ahead of its events,
 * and the TUI would find a call before any hook has.
 * @param {AssistantMessage} reply
 * @param {(block: AssistantMessage["content"][number], index: number) => void} onBlock
 * @returns {() => void} stops watching
 */
export function watchBlocks({ content }, onBlock) {
  for (const [index, block] of content.entries()) onBlock(block, index);
  /** @param {typeof content} blocks */
  function push(...blocks) {
    for (const [index, block] of blocks.entries()) onBlock(block, content.length + index);
    return Array.prototype.push.apply(content, blocks);
  }
  Object.defineProperty(content, "push", { value: push, configurable: true });
  return () => Reflect.deleteProperty(content, "push");
}

/** The TUI makes a call's row from the id and name that it has when it starts. @param {Conversation} core @param {ToolCall} call */
export function startStream(core, call) {
  /** @type {CallStream} */
  const stream = { call, text: "", probedAt: 0 };
  const started = core.startCall(call.id ?? "", call.name ?? "");
  if (started && started.name !== call.name) stream.wrongName = call.name;
  Object.assign(call, started);
  probe(stream);
  return stream;
}

/** @param {CallStream} stream @param {string} delta */
export function appendTo(stream, delta) {
  stream.text += delta;
  if (stream.text.length > stream.probedAt + HARMFUL_DEPTH) probe(stream);
}

/** @param {CallStream} stream */
export function endStream(stream) {
  restoreName(stream);
  if (stream.probedAt > 0 && isTooDeep(stream.call.arguments, 0)) hide(stream);
  if (!stream.hidden) stream.parts = partsOf(stream.call.arguments);
}

/** Only a verdict may leave the real name on a call, and other extensions must see what the model sent. @param {CallStream} stream */
export function restoreName(stream) {
  if (stream.wrongName !== undefined) stream.call.name = stream.wrongName;
  stream.wrongName = undefined;
}

/** Every key and scalar, in order. No string is copied. @param {unknown} value @param {unknown[]} parts */
function partsOf(value, parts = []) {
  if (typeof value !== "object" || !value) parts.push(value);
  else {
    for (const [key, member] of Object.entries(value)) {
      parts.push(key);
      partsOf(member, parts);
    }
    parts.push(Array.isArray(value) ? Array : Object);
  }
  return parts;
}

/** Only the last member of each container is still growing. @param {CallStream} stream */
function probe(stream) {
  stream.probedAt = stream.text.length;
  /** @type {unknown} */
  let value = stream.call.arguments;
  for (let depth = 0; typeof value === "object" && value; depth++) {
    if (depth === HARMFUL_DEPTH) return hide(stream);
    const members = Array.isArray(value) ? value : Object.values(value);
    value = members[members.length - 1];
  }
}

/** @param {unknown} value @param {number} depth @returns {boolean} */
function isTooDeep(value, depth) {
  if (typeof value !== "object" || !value) return false;
  return depth === HARMFUL_DEPTH || Object.values(value).some((member) => isTooDeep(member, depth + 1));
}

/** The provider goes on assigning `arguments`, and runs ahead of the hooks. @param {CallStream} stream */
function hide(stream) {
  stream.hidden = stream.call.arguments;
  const none = {};
  Object.defineProperty(stream.call, "arguments", { get: () => none, set() {} });
}

/**
 * Finds a finished call's stream. An earlier extension may have moved the block, or copied it.
 * @param {(CallStream | undefined)[]} streams
 * @returns {(call: ToolCall) => CallStream | undefined}
 */
export function streamFinder(streams) {
  /** @type {Map<ToolCall | string, CallStream>} */
  const found = new Map();
  for (const stream of streams) if (stream) found.set(stream.call, stream).set(stream.call.id, stream);
  return (call) => found.get(call) ?? found.get(call.id);
}

/** The text of arguments that Pi could not parse. Any other `argumentsError` is an extension's refusal. @param {ToolCall} call */
export function unparsedText({ argumentsError = "" }) {
  const mark = argumentsError.indexOf(RAW_TEXT_MARK);
  return mark < 0 ? undefined : argumentsError.slice(mark + RAW_TEXT_MARK.length);
}

/**
 * A finished call, in the fullest form that is known of it.
 * @param {ToolCall} call
 * @param {CallStream} [stream]
 * @returns {SentBlock}
 */
export function describeCall(call, stream) {
  const [id, name] = [call.id ?? "", call.name ?? ""];
  const instead = stream?.hidden ?? unparsedText(call);
  if (instead !== undefined) return ["call", id, name, instead];
  const isAsStreamed = stream?.parts && sameItems(stream.parts, partsOf(call.arguments), Object.is);
  return ["call", id, name, call.arguments, isAsStreamed ? stream.text : undefined];
}
