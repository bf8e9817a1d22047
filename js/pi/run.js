// The calls and results since the last user message. They are compared here, so that none is copied to the core.

/**
 * @import { AssistantMessage, Message, ToolResultMessage } from "@earendil-works/pi-ai"
 * @import { Native } from "../native.js"
 * @typedef {{ turn: number, name: string, values: object }} Call
 * @typedef {{ call: Call, result: ToolResultMessage }} Answer
 * @typedef {{ id: number, call: Call, failed: boolean, output: string, waits: boolean }} Exchange
 */

/**
 * Results wait unheard until a call turns out to be a repeat, which costs a fraction of passing each to the guard. A
 * call like the one before is seen at once, and a cycle within this many turns: too few for it to earn its note.
 */
const CHECK_EVERY = 16;

export class Run {
  /** @type {Exchange[]} */
  #recent = [];
  /** @type {Answer[]} */
  #unheard = [];
  /** The last reply's calls. @type {Call[]} */
  #calls = [];
  #answered = 0;
  #turn = 0;
  #lastId = 0;
  #mayRepeat = false;
  #repeating = false;
  #hasResultSinceText = false;

  /**
   * @param {Native} native
   * @param {number} rememberedCalls
   * @param {Message["content"]} prompt
   */
  constructor(native, rememberedCalls, prompt) {
    this.native = native;
    this.guard = new native.RunGuard();
    this.rememberedCalls = rememberedCalls;
    this.prompt = prompt;
  }

  /** Ignores a reply, and the results of its calls. */
  skip() {
    this.#answered = this.#calls.length;
    return null;
  }

  /** @param {AssistantMessage} reply */
  reply({ content, stopReason }) {
    if (stopReason === "error" || stopReason === "aborted") return this.skip();
    const turn = ++this.#turn;
    const calls = [];
    for (let index = 0; index < content.length; index++) {
      const block = content[index];
      // Pi's `edit` changes its arguments in place, after which the same call would look like another.
      if (block.type === "toolCall") calls.push({ turn, name: block.name, values: { ...block.arguments } });
    }
    const before = this.#calls;
    this.#calls = calls;
    this.#answered = 0;
    if (calls.length === 0) {
      if (stopReason === "length") return null;
      const step = this.guard.reply(textOf(content), textOf(this.prompt), this.#hasResultSinceText);
      this.#hasResultSinceText = false;
      return step;
    }
    this.#mayRepeat = calls.length > 1 || before.length !== 1 || sameCall(before[0], calls[0]);
    if (!this.#repeating) return null;
    const ids = calls.map((call) => this.#latest(call)?.id);
    return this.guard.calls(turn, ids);
  }

  /** @param {ToolResultMessage} result */
  result(result) {
    // Results come in the order of the calls, whose ids some gateways do not keep unique.
    const call = this.#calls[this.#answered++];
    if (!call) return null;
    this.#hasResultSinceText = true;
    this.#unheard.push({ call, result });
    if (!this.#repeating && !this.#mayRepeat && this.#turn % CHECK_EVERY !== 0) return null;
    this.#unheard = this.#unheard.slice(-this.rememberedCalls);
    if (!this.#repeating && !this.#wasMadeBefore(call)) return null;
    let step = null;
    for (const answer of this.#unheard.splice(0)) step = this.#hear(answer);
    return step;
  }

  /** @param {Call} call */
  #wasMadeBefore(call) {
    return this.#unheard.some((other) => other.call !== call && sameCall(other.call, call)) || !!this.#latest(call);
  }

  /** @param {Answer} answer */
  #hear({ call, result }) {
    const failed = result.isError;
    const output = outputOf(result);
    const earlier = this.#recent.some((exchange) => exchange.output === output) ? this.#latest(call) : undefined;
    this.#repeating = earlier?.output === output && earlier.failed === failed;
    if (earlier && this.#repeating) {
      earlier.waits ||= this.native.callWaits(call.name, JSON.stringify(call.values), failed ? output : undefined);
      return this.guard.result(call.turn, earlier.id, failed, earlier.waits);
    }
    if (this.#recent.push({ id: ++this.#lastId, call, failed, output, waits: false }) > this.rememberedCalls) {
      this.#recent.shift();
    }
    return this.guard.result(call.turn, this.#lastId, failed, false);
  }

  /** @param {Call} call */
  #latest(call) {
    return this.#recent.findLast((exchange) => sameCall(exchange.call, call));
  }
}

/** @param {Message["content"]} content */
export function textOf(content) {
  if (typeof content === "string") return content;
  let text = "";
  for (const block of content) if (block.type === "text") text += block.text;
  return text;
}

/** @param {Call} left @param {Call} right */
const sameCall = (left, right) => left.name === right.name && sameValue(left.values, right.values);

/** A result's content, without the name of the temporary file that Pi makes anew for each long output. @param {ToolResultMessage} result */
function outputOf({ content, details }) {
  let output = "";
  for (const block of content) output += block.type === "text" ? block.text : block.data;
  const file = /** @type {{ fullOutputPath?: string } | undefined} */ (details)?.fullOutputPath;
  return file ? output.replace(file, "") : output;
}

/**
 * Whether two JSON values are equal, in any order of keys. Node's own deep comparison takes a millisecond to load.
 * @param {any} left
 * @param {any} right
 * @returns {boolean}
 */
function sameValue(left, right) {
  if (!left || !right || typeof left !== "object" || typeof right !== "object") return left === right;
  for (const key in left) if (!sameValue(left[key], right[key])) return false;
  return Object.keys(left).length === Object.keys(right).length;
}
