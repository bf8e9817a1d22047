// Tells the conversation of each reply and summary, and carries out its answer.
import { setTimeout as sleep } from "node:timers/promises";
import { unpack } from "../patch.js";
import { messageOf, routeOf, sentBlock, textOf } from "./messages.js";
import { StreamedReply } from "./streamed-reply.js";

/**
 * @import { Events } from "@deepseek-ai/cordis"
 * @import { GenerateOptions, StreamChunk } from "@deepseek-ai/dsh-llm"
 * @import { FinishedReply, GuardStep, ReplyEnd } from "../types/native.js"
 * @import { AgentLink, Plugin } from "./agent-link.js"
 * @import { Finish, Release } from "./streamed-reply.js"
 */

export const OWN_FAILURE = "DEEPSEEK_TOOLS";

/** @param {Plugin} plugin */
const recovers = ({ settings }) => settings.repairEnabled && settings.recovery;

/** @param {GuardStep} step @returns {Finish} */
const failureOf = ({ action, text, rule }) => ({
  type: "finish",
  reason: { kind: "error", failure: { code: OWN_FAILURE, message: action === "stop" ? text : rule } },
});

/**
 * @param {AgentLink} link
 * @param {GenerateOptions} request
 * @param {AsyncIterable<StreamChunk>} stream
 * @returns {AsyncIterable<StreamChunk>}
 */
export async function* watchReply(link, request, stream) {
  const { plugin, conversation } = link;
  const reply = new StreamedReply(() => releaseFor(link));
  /** @type {Finish} */
  let finish = { type: "finish", reason: { kind: "stop" } };
  /** @type {ReplyEnd} */
  let end;
  let packed;
  try {
    for await (const chunk of stream) {
      if (chunk.type === "finish") finish = chunk;
      else yield* reply.hear(chunk);
      const isReasoning = chunk.type === "reasoning-delta";
      // Leaving the loop closes the provider's stream.
      if ("text" in chunk && plugin.safely(() => conversation.chunk(chunk.text, isReasoning))) break;
    }
  } finally {
    // DSH leaves this generator when the user cancels, and the guards must hear of that too.
    const hasPendingMessage = link.agent.inbox.hasPending;
    end = { route: routeOf(request), hasPendingMessage, ...endingOf(plugin, request, reply, finish) };
    packed = plugin.safely(() => conversation.reply(reply.asSent().map(sentBlock), end));
  }
  yield* conclude(link, reply, finish, end.ending, packed ? unpack(packed) : {});
}

/** @param {AgentLink} link @returns {Release} */
function releaseFor({ plugin, conversation }) {
  const release = recovers(plugin) ? new plugin.native.ProseRelease() : undefined;
  return (delta) => plugin.safely(() => release?.push(conversation, delta)) ?? delta;
}

/**
 * @param {Plugin} plugin
 * @param {GenerateOptions} request
 * @param {StreamedReply} reply
 * @param {Finish} finish
 * @returns {Omit<ReplyEnd, "route">}
 */
function endingOf(plugin, { signal, provider }, reply, { reason }) {
  if (signal?.aborted || reason.kind === "aborted") return { ending: "aborted" };
  if (reason.kind !== "error") return { ending: reason.kind === "max-tokens" ? "length" : "finished" };
  const { code, message } = reason.failure;
  // From 0.1.7 DeepSeek's adapter fails a whole reply for one call's broken JSON.
  if (code === "MALFORMED_RESPONSE" && recovers(plugin) && reply.hasBrokenCall) return { ending: "finished" };
  // An error before any stream is about the request or the configuration, and other plugins may mend it.
  const wasStreaming = reply.hasChunks || code === "STREAM_CLOSED";
  const policy = wasStreaming ? plugin.safely(() => plugin.retryPolicy(provider)) : undefined;
  const mayRetry = policy?.mode === "normal" && policy.maxRetries > 0 && !policy.retryableCodes.includes(code);
  return { ending: "error", error: `${message} (${code})`, mayRetry };
}

/**
 * @param {AgentLink} link
 * @param {StreamedReply} reply
 * @param {Finish} finish
 * @param {ReplyEnd["ending"]} ending
 * @param {Partial<FinishedReply>} finished
 * @returns {Iterable<StreamChunk>}
 */
function conclude(link, reply, finish, ending, { blocks, step, notices = [] }) {
  for (const text of step?.action === "notice" ? [...notices, step.text] : notices) link.plugin.notice(text);
  if (ending === "aborted" || ending === "error") {
    link.afterError = step;
    return [finish];
  }
  const isRunaway = step?.action === "resume";
  // An error is the only way to drop a reply, or a call that has begun.
  const isLost = isRunaway && (reply.hasBegun("tool-call") || !reply.hasBegun("text"));
  if (step?.action === "retry" || step?.action === "stop" || isLost) {
    link.afterError = step;
    return [failureOf(step)];
  }
  const calls = blocks?.flatMap(({ call }) => call ?? []) ?? [];
  for (const { id, objection } of calls) if (objection) link.objections.set(id, objection);
  const isTold = isRunaway || step?.action === "tell";
  if (isTold) link.agent.inject(messageOf(step, link.agent.session.header));

  const hasCalls = calls.length > 0 || reply.hasBegun("tool-call");
  // After `max-tokens` DSH drops every call and ends the turn, which it need not if they are refused.
  const goesOn = ending === "finished" || (hasCalls ? link.objections.size > 0 : isTold);
  // A stream that was cut has no replay state, without which reasoning would be replayed as the answer.
  const kept = isRunaway ? reply.textsAmong(blocks) : blocks;
  return reply.end(kept, goesOn ? { ...finish, reason: { kind: hasCalls ? "tool-calls" : "stop" } } : finish);
}

/**
 * Logs a retry as DSH logs its own, since only that makes the page put the dropped reply away.
 * @param {GuardStep} guardStep
 * @param {Parameters<Events["agent/request-error"]>[0]} failed
 */
export async function prepareRetry(guardStep, { agent: { session }, turn, step, provider, failure, signal }) {
  // The events are declared by DSH's retry plugin.
  const log = /** @type {(type: string, data: object) => unknown} */ (session.append.bind(session));
  const delayMs = guardStep.pauseMs;
  // The core does the counting, so each retry is a policy of its own.
  const attempt = { retryId: crypto.randomUUID(), turn, step, retry: 1 };
  log("llm/retry", {
    ...attempt,
    provider,
    mode: "normal",
    policyKey: attempt.retryId,
    maxRetries: 1,
    delayMs,
    failure,
  });
  await sleep(delayMs, undefined, { signal }).catch(() => {});
  if (signal.aborted) return;
  log("llm/retry-started", attempt);
  // A retry takes no message from the inbox.
  if (guardStep.text) session.append("user/message", messageOf(guardStep, session.header), { surfaceOp: "append" });
}

/**
 * @param {AgentLink} link
 * @param {AsyncIterable<StreamChunk>} stream
 * @param {() => AsyncIterable<StreamChunk>} again sends the request anew, so its summary is watched too
 * @returns {AsyncIterable<StreamChunk>}
 */
export async function* watchSummary(link, stream, again) {
  const { plugin, conversation } = link;
  const chunks = await Array.fromAsync(stream);
  const finish = chunks.find((chunk) => chunk.type === "finish");
  if (finish?.reason.kind !== "stop" && finish?.reason.kind !== "tool-calls") return yield* chunks;
  const blocks = chunks.flatMap((chunk) => (chunk.type === "block-end" ? chunk.block : []));
  const makesCall = blocks.some(({ type }) => type === "tool-call");
  const step = plugin.safely(() => conversation.summary(textOf(blocks), makesCall, link.deadSummaries++));
  if (step) return yield* step.action === "stop" ? [failureOf(step)] : again();
  link.deadSummaries = 0;
  plugin.safely(() => conversation.compacted());
  yield* chunks;
}
