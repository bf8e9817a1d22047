// Follows one call as it streams.

/**
 * @import { ToolCall } from "@earendil-works/pi-ai"
 * @import { Block } from "../types/native.js"
 */

const RAW_TEXT_MARK = "Received arguments:\n";
/** Pi serialises a streaming call for its TUI and its event stream, and overflows its stack some thousands of levels down. */
const HARMFUL_DEPTH = 1000;

/** @param {object} container */
const lastMember = (container) => (Array.isArray(container) ? container : Object.values(container)).slice(-1);

/**
 * @param {unknown} value
 * @param {(container: object) => unknown[]} membersOf
 * @returns {boolean}
 */
function isTooDeep(value, membersOf, depth = 0) {
  if (typeof value !== "object" || !value) return false;
  return depth === HARMFUL_DEPTH || membersOf(value).some((member) => isTooDeep(member, membersOf, depth + 1));
}

export class CallStream {
  /** By `message_end`, Pi has rounded long numbers and turned a regex's `\b` into a backspace. */
  text = "";
  #probedAt = 0;
  /** What Pi made of the text. An earlier extension may replace it. @type {object | undefined} */
  parsed;
  hidden = false;
  /** The name as sent, once the block has the real one. @type {string | undefined} */
  wrongName;

  /** @param {ToolCall} call */
  constructor(call) {
    this.call = call;
    this.#probe();
  }

  /** @param {string} delta */
  append(delta) {
    this.text += delta;
    if (this.text.length > this.#probedAt + HARMFUL_DEPTH) this.#probe();
  }

  end() {
    if (this.hidden) return;
    this.parsed = this.call.arguments;
    if (this.#probedAt > 0 && isTooDeep(this.parsed, Object.values)) this.#hide();
  }

  /** Only the last member of each container is still growing. */
  #probe() {
    this.#probedAt = this.text.length;
    if (isTooDeep(this.call.arguments, lastMember)) this.#hide();
  }

  /** The provider goes on assigning `arguments`, and runs ahead of the hooks. */
  #hide() {
    [this.parsed, this.hidden] = [this.call.arguments, true];
    const none = {};
    Object.defineProperty(this.call, "arguments", { get: () => none, set() {} });
  }
}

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
