// A reply on its way from a model adapter to DSH, which takes each block's content from the chunk that ends it.

/**
 * @import { CallId, ContentBlock, StreamChunk } from "@deepseek-ai/dsh-llm"
 * @import { FinishedBlock } from "../types/native.js"
 * @typedef {Extract<StreamChunk, { type: "finish" }>} Finish
 * @typedef {(delta: string) => string} Release gives what has become safe to show of one text
 *
 * @typedef {object} Slot
 * @property {number} index
 * @property {ContentBlock["type"]} type
 * @property {string} streamed its deltas, joined
 * @property {ContentBlock} [block] what the adapter ended it with
 * @property {Release} [release]
 * @property {string} unshown text that may be shown, once it is more than space
 */

export class StreamedReply {
  hasChunks = false;
  /** @type {Map<number, Slot>} */
  #slots = new Map();
  /** A block that DSH has seen begin keeps its type and its place, and cannot be taken back. @type {Set<Slot>} */
  #begun = new Set();
  /** @type {Slot | undefined} */
  #latest;
  #newRelease;

  /** @param {() => Release} newRelease */
  constructor(newRelease) {
    this.#newRelease = newRelease;
  }

  /**
   * Text that may be markup waits, since a reply of nothing else would leave an empty block in every later request.
   * @param {Exclude<StreamChunk, Finish>} chunk
   * @returns {Iterable<StreamChunk>} what DSH may have at once
   */
  *hear(chunk) {
    this.hasChunks = true;
    if (!("index" in chunk)) return yield chunk;
    const [previous, slot] = [this.#latest, this.#slotOf(chunk)];
    this.#latest = slot;
    // Text that is only space holds no markup, and keeps its place.
    if (previous && previous !== slot && previous.unshown === previous.streamed) yield* this.#begin(previous);
    if (slot.type !== "text") yield* this.#begin(slot);
    if (chunk.type === "block-end") {
      slot.block = chunk.block;
    } else if (chunk.type === "text-delta") {
      slot.streamed += chunk.text;
      slot.release ??= this.#newRelease();
      const text = slot.unshown + slot.release(chunk.text);
      slot.unshown = text.trim() ? "" : text;
      if (text.trim()) yield* [...this.#begin(slot), { ...chunk, text }];
    } else if (chunk.type !== "block-start") {
      slot.streamed += chunk.type === "tool-call-delta" ? chunk.argumentsDelta : chunk.text;
      yield chunk;
    }
  }

  /** @param {Extract<StreamChunk, { index: number }>} chunk */
  #slotOf(chunk) {
    const { index } = chunk;
    const named = "blockType" in chunk ? chunk.blockType : "block" in chunk ? chunk.block.type : undefined;
    const type = named ?? /** @type {Slot["type"]} */ (chunk.type.replace("-delta", ""));
    const slot = this.#slots.get(index) ?? { index, type, streamed: "", unshown: "" };
    this.#slots.set(index, slot);
    return slot;
  }

  /** @param {Slot} slot @returns {Iterable<StreamChunk>} */
  *#begin(slot) {
    if (!this.#begun.has(slot)) yield { type: "block-start", index: slot.index, blockType: slot.type };
    this.#begun.add(slot);
  }

  /** Whether DSH has seen a block of a type begin. @param {Slot["type"]} type */
  hasBegun(type) {
    return this.#begun.values().some((slot) => slot.type === type);
  }

  /** Every block came to its end, and a call's arguments are no JSON object. */
  get hasBrokenCall() {
    const blocks = Array.from(this.#slots.values(), ({ block }) => block);
    return (
      blocks.every(Boolean) && blocks.some((block) => block?.type === "tool-call" && !isJsonObject(block.arguments))
    );
  }

  /** The model's own text. `llm-pi-ai` ends a call with a lenient parse, in which cut-off JSON is closed. */
  asSent() {
    return Array.from(this.#slots.values(), (slot) => {
      const block = blockOf(slot);
      return block.type === "tool-call" && slot.streamed ? { ...block, arguments: slot.streamed } : block;
    });
  }

  /** @param {FinishedBlock[]} finished */
  textsAmong(finished = this.#unchanged()) {
    const sent = this.asSent();
    return finished.filter((answer) => revised(answer, sent).type === "text");
  }

  /** @returns {FinishedBlock[]} */
  #unchanged() {
    return Array.from(this.#slots.keys(), (_, source) => ({ source }));
  }

  /**
   * Lays the finished blocks into the begun ones of their type, in order, and begins new ones for the rest.
   * @param {FinishedBlock[] | undefined} finished absent if the reply stays as it is
   * @param {Finish} finish
   * @returns {Iterable<StreamChunk>}
   */
  *end(finished, finish) {
    const sent = Array.from(this.#slots.values(), blockOf);
    const answers = finished ?? this.#unchanged();
    const parts = answers.map((answer) => ({ source: answer.source, block: revised(answer, sent) }));
    const byType = Map.groupBy(parts.toReversed(), ({ block }) => block.type);
    /** @type {Map<(typeof parts)[0], number>} */
    const indexes = new Map();
    for (const slot of this.#begun) {
      const emptied = { source: undefined, block: blockOf({ ...slot, streamed: "", block: undefined }) };
      indexes.set(byType.get(slot.type)?.pop() ?? emptied, slot.index);
    }
    let free = this.#slots.keys().reduce((most, index) => Math.max(most, index + 1), 0);
    for (const part of parts.filter((part) => !indexes.has(part))) {
      indexes.set(part, free);
      yield { type: "block-start", index: free++, blockType: part.block.type };
    }
    for (const [{ block }, index] of indexes) yield { type: "block-end", index, block };

    // Without one entry of the right type for each block, DSH drops the state and replays reasoning as the answer.
    const { replayState } = finish;
    const entries = replayState?.blocks;
    if (!entries) return yield finish;
    const blocks = Array.from(indexes.keys(), ({ source = -1, block }) => entries[source] ?? { type: block.type });
    yield { ...finish, replayState: { ...replayState, blocks } };
  }
}

/** @param {Slot} slot @returns {ContentBlock} */
function blockOf({ block, type, streamed }) {
  if (block) return block;
  if (type === "tool-call") return { type, id: /** @type {CallId} */ (""), name: "", arguments: streamed };
  return { type: type === "reasoning" ? type : "text", text: streamed };
}

/** @param {FinishedBlock} answer @param {ContentBlock[]} sent @returns {ContentBlock} */
function revised({ source = -1, text, reasoning, call }, sent) {
  if (text !== undefined) return { type: "text", text };
  if (reasoning !== undefined) return { type: "reasoning", text: reasoning };
  const block = sent[source];
  if (!call) return block;
  const asSent = block?.type === "tool-call" ? block.arguments : "{}";
  // Stored arguments go out again with every request, and a provider can reject broken ones.
  const kept = call.objection && !isJsonObject(asSent) ? "{}" : asSent;
  const id = /** @type {CallId} */ (call.id);
  return { type: "tool-call", id, name: call.name, arguments: call.arguments ? JSON.stringify(call.arguments) : kept };
}

/** @param {string} text */
function isJsonObject(text) {
  try {
    JSON.parse(text);
    return text.trimStart().startsWith("{");
  } catch {
    return false;
  }
}
