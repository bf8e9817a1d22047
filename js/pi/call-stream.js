// Follows one call as it streams.

/**
 * @import { ToolCall } from "@earendil-works/pi-ai"
 * @import { Block } from "../types/native.js"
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

/** @param {ToolCall} call */
export function startStream(call) {
  /** @type {CallStream} */
  const stream = { call, text: "", probedAt: 0, parsed: undefined, hidden: false, wrongName: undefined };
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

/** Whether the streamed text says all there is to know of a finished call. @param {ToolCall} call @param {CallStream} stream */
export const isAsStreamed = (call, stream) =>
  stream.parsed === call.arguments && stream.wrongName === undefined && call.argumentsError === undefined;

/**
 * A finished call, in the fullest form that is known of it.
 * @param {ToolCall} call
 * @param {CallStream} [stream]
 * @returns {Block}
 */
export function describeCall(call, stream) {
  const { name } = call;
  if (stream?.hidden) return ["call", name, stream.parsed];
  const text = stream?.text;
  const mark = call.argumentsError?.indexOf(RAW_TEXT_MARK) ?? -1;
  if (mark >= 0) return ["call", name, text || call.argumentsError?.slice(mark + RAW_TEXT_MARK.length)];
  return ["call", name, call.arguments, stream?.parsed === call.arguments ? text : undefined];
}
