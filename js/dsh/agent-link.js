// Ties one of DSH's agents to its conversation in the core.
import { setTimeout as sleep } from "node:timers/promises";
import { schemaText, unpack, usableSchema } from "../patch.js";
import { callResult, hearInput, messageOf, recall, routeOf, sentBlock, textOf } from "./messages.js";
import { StreamedReply } from "./streamed-reply.js";

/**
 * @import { Agent } from "@deepseek-ai/dsh-agent"
 * @import { GenerateOptions, ResolvedRetryPolicy, StreamChunk, ToolSchema } from "@deepseek-ai/dsh-llm"
 * @import { Native } from "../native.js"
 * @import { ConversationSettings, FinishedReply, GuardStep, ReplyEnd } from "../types/native.js"
 * @import { Finish } from "./streamed-reply.js"
 *
 * @typedef {object} Plugin
 * @property {Native} native
 * @property {ConversationSettings} settings
 * @property {(text: string) => void} notice
 * @property {<T>(ask: () => T) => T | undefined} safely gives nothing if the core fails
 * @property {(provider: string) => ResolvedRetryPolicy | undefined} retryPolicy
 */

/** @param {GuardStep} step @returns {Finish} */
const failureOf = ({ text, rule }) => ({
  type: "finish",
  reason: { kind: "error", failure: { code: "DEEPSEEK_TOOLS", message: text || rule } },
});

export class AgentLink {
  /** Why calls of the latest reply must not run, by id. @type {Map<string, string>} */
  objections = new Map();
  /** What is to follow the latest reply, which ended as an error. @type {GuardStep | undefined} */
  afterError;
  /** @type {Set<string> | undefined} */
  #heard;
  /** Repair checks the patterns that the request leaves out. @type {Map<string, string>} */
  #wholeSchemas = new Map();
  #deadSummaries = 0;
  #plugin;
  #agent;
  #conversation;

  /** @param {Plugin} plugin @param {Agent} agent */
  constructor(plugin, agent) {
    this.#plugin = plugin;
    this.#agent = agent;
    this.#conversation = new plugin.native.Conversation("dsh", plugin.settings, agent.session.header.cwd);
  }

  /** @param {readonly ToolSchema[]} tools */
  #setTools(tools) {
    const listed = tools.map(({ name, description, parameters }) => ({
      name,
      description,
      parameters: this.#wholeSchemas.get(name) ?? schemaText(parameters),
    }));
    this.#conversation.setTools(listed);
  }

  /** The tools as the provider is to get them, and guidance on them. @param {ToolSchema[]} tools */
  offer(tools) {
    this.#wholeSchemas.clear();
    this.#setTools(tools);
    const prune = (/** @type {ToolSchema} */ tool) => {
      this.#wholeSchemas.set(tool.name, schemaText(tool.parameters));
      return { ...tool, parameters: usableSchema(this.#plugin.native, tool.parameters) };
    };
    return {
      tools: this.#conversation.prunesSchemas() ? tools.map(prune) : tools,
      guidance: this.#conversation.guidance(),
    };
  }

  /** The first request brings the stored conversation. After that, replies and results are heard as they happen. @param {GenerateOptions} request */
  hearRequest({ tools = [], system, messages }) {
    this.objections.clear();
    this.afterError = undefined;
    this.#setTools(tools);
    if (system) this.#conversation.instructions(system);
    for (const message of messages) {
      const { kind } = message.source;
      if (!this.#heard) recall(this.#conversation, message);
      else if (!this.#heard.has(message.id) && kind !== "model" && kind !== "tool")
        hearInput(this.#conversation, message);
    }
    this.#heard = new Set(messages.map(({ id }) => id));
  }

  /** @param {GenerateOptions} request @param {AsyncIterable<StreamChunk>} stream @returns {AsyncIterable<StreamChunk>} */
  async *watch(request, stream) {
    const { native, safely } = this.#plugin;
    const reply = new StreamedReply(() => {
      const release = new native.ProseRelease();
      return (delta) => safely(() => release.push(this.#conversation, delta)) ?? delta;
    });
    /** @type {Finish} */
    let finish = { type: "finish", reason: { kind: "stop" } };
    let answer;
    try {
      for await (const chunk of stream) {
        if (chunk.type === "finish") finish = chunk;
        else yield* reply.hear(chunk);
        // Leaving the loop closes the provider's stream.
        if ("text" in chunk && safely(() => this.#conversation.chunk(chunk.text, chunk.type === "reasoning-delta")))
          break;
      }
    } finally {
      // DSH leaves this generator when the user cancels, and the guards must hear of that too.
      const end = this.#endOf(request, reply, finish);
      const packed = safely(() => this.#conversation.reply(reply.asSent().map(sentBlock), end));
      answer = { end, finished: packed ? unpack(packed) : undefined };
    }
    yield* this.#conclude(reply, finish, answer.end.ending, answer.finished);
  }

  /** @param {GenerateOptions} request @param {StreamedReply} reply @param {Finish} finish @returns {ReplyEnd} */
  #endOf(request, reply, { reason }) {
    const end = { route: routeOf(request), hasPendingMessage: this.#agent.inbox.hasPending };
    if (request.signal?.aborted || reason.kind === "aborted") return { ...end, ending: "aborted" };
    if (reason.kind !== "error") return { ...end, ending: reason.kind === "max-tokens" ? "length" : "finished" };
    const { code, message } = reason.failure;
    const { settings, safely, retryPolicy } = this.#plugin;
    // From 0.1.7 DeepSeek's adapter fails a whole reply for one call's broken JSON.
    const recovers = settings.repairEnabled && settings.recovery;
    if (code === "MALFORMED_RESPONSE" && recovers && reply.hasBrokenCall) return { ...end, ending: "finished" };
    const policy = safely(() => retryPolicy(request.provider));
    const mayRetry = policy?.mode === "normal" && policy.maxRetries > 0 && !policy.retryableCodes.includes(code);
    return { ...end, ending: "error", error: `${message} (${code})`, mayRetry };
  }

  /**
   * @param {StreamedReply} reply
   * @param {Finish} finish
   * @param {ReplyEnd["ending"]} ending
   * @param {Partial<FinishedReply>} finished
   * @returns {Iterable<StreamChunk>}
   */
  #conclude(reply, finish, ending, { blocks, step, notices = [] } = {}) {
    for (const text of step?.action === "notice" ? [...notices, step.text] : notices) this.#plugin.notice(text);
    if (ending === "aborted" || ending === "error") {
      this.afterError = step;
      return [finish];
    }
    const isCut = step?.action === "resume";
    // An error is the only way to drop a reply, or a call that has begun.
    const isLost = isCut && (reply.hasBegun("tool-call") || !reply.hasBegun("text"));
    if (step?.action === "retry" || step?.action === "stop" || isLost) {
      this.afterError = step;
      return [failureOf(step)];
    }
    const calls = blocks?.flatMap(({ call }) => call ?? []) ?? [];
    for (const { id, objection } of calls) if (objection) this.objections.set(id, objection);
    const isTold = isCut || step?.action === "tell";
    if (isTold) this.#agent.inject(messageOf(step));
    const hasCalls = calls.length > 0 || reply.hasBegun("tool-call");
    const kind = hasCalls ? "tool-calls" : "stop";
    // After `max-tokens` DSH drops every call and ends the turn, which it need not if they are refused.
    const goesOn = ending === "finished" || (hasCalls ? this.objections.size > 0 : isTold);
    // A stream that was cut has no replay state, without which reasoning would be replayed as the answer.
    const kept = isCut ? reply.textsAmong(blocks) : blocks;
    return reply.end(kept, goesOn ? { ...finish, reason: { kind } } : finish);
  }

  /** Whether the request is to be made again. @param {GuardStep} step @param {AbortSignal} signal */
  async prepareRetry(step, signal) {
    if (step.action === "stop") return false;
    await sleep(step.pauseMs, undefined, { signal }).catch(() => {});
    // A retry takes no message from the inbox.
    if (step.text && !signal.aborted)
      this.#agent.session.append("user/message", messageOf(step), { surfaceOp: "append" });
    return true;
  }

  /** What to add to a result. @param {Parameters<typeof callResult>} result */
  hearResult(...result) {
    return this.#conversation.result(callResult(...result))?.addition;
  }

  /** @param {() => AsyncIterable<StreamChunk>} request @returns {AsyncIterable<StreamChunk>} */
  async *summarize(request) {
    for (;;) {
      const chunks = await Array.fromAsync(request());
      const blocks = chunks.flatMap((chunk) => (chunk.type === "block-end" ? chunk.block : []));
      const isFinished = chunks.some(
        (chunk) => chunk.type === "finish" && ["stop", "tool-calls"].includes(chunk.reason.kind),
      );
      if (!isFinished) return yield* chunks;
      const makesCall = blocks.some(({ type }) => type === "tool-call");
      // DSH tries again before each step, so the count lasts until a summary is good.
      const step = this.#plugin.safely(() =>
        this.#conversation.summary(textOf(blocks), makesCall, this.#deadSummaries++),
      );
      if (step?.action === "stop") return yield failureOf(step);
      if (step) continue;
      this.#deadSummaries = 0;
      this.#conversation.compacted();
      return yield* chunks;
    }
  }
}
