// Follows one call as it streams.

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
 * @property {object | undefined} parsed what Pi made of the text, which an earlier extension may replace
 * @property {boolean} hidden
 * @property {string | undefined} wrongName the name as sent, once the block has the real one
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
  const stream = { call, text: "", probedAt: 0, parsed: undefined, hidden: false, wrongName: undefined };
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
  if (stream.hidden) return;
  stream.parsed = stream.call.arguments;
  if (stream.probedAt > 0 && isTooDeep(stream.parsed, 0)) hide(stream);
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
  [stream.parsed, stream.hidden] = [stream.call.arguments, true];
  const none = {};
  Object.defineProperty(stream.call, "arguments", { get: () => none, set() {} });
}

/**
 * A finished call, in the fullest form that is known of it.
 * @param {ToolCall} call
 * @param {CallStream} [stream]
 * @returns {SentBlock}
 */
export function describeCall(call, stream) {
  // Only a verdict may leave the real name on a call, since its fields have not been checked until then.
  call.name = stream?.wrongName ?? call.name;
  const [id, name] = [call.id ?? "", call.name ?? ""];
  if (stream?.hidden) return ["call", id, name, stream.parsed];
  const text = stream?.text;
  const mark = call.argumentsError?.indexOf(RAW_TEXT_MARK) ?? -1;
  if (mark >= 0) return ["call", id, name, text || call.argumentsError?.slice(mark + RAW_TEXT_MARK.length)];
  return ["call", id, name, call.arguments, stream?.parsed === call.arguments ? text : undefined];
}
