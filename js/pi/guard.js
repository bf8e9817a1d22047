// Carries out the guards' steps in Pi.
import { setTimeout as sleep } from "node:timers/promises";
import { routeOf } from "./history.js";

/**
 * @import { AssistantMessage } from "@earendil-works/pi-ai"
 * @import { ExtensionAPI, ExtensionContext, SessionBoundaryDraft } from "@earendil-works/pi-coding-agent"
 * @import { Conversation, GuardStep, ReplyEnd } from "../types/native.js"
 * @import { Runtime } from "./runtime.js"
 * @typedef {(step: GuardStep, ctx: ExtensionContext) => void} Abort ends the run in place of the reply under way
 */

const RUN_GUARD = "the run guard";
const NUDGE = { customType: "pi-deepseek-tools-nudge", display: false };
/** Most replies are shorter, and then need no native call while they stream. */
const PROSE_PIECE = 2048;
/** Pi's default for `retry.maxRetries`. */
const PI_RETRIES = 3;

/** @type {Record<string, ReplyEnd["ending"] | undefined>} */
const ENDINGS = { stop: "finished", toolUse: "finished", length: "length", error: "error" };

/**
 * @param {ExtensionAPI} pi
 * @param {Runtime} runtime
 * @param {Conversation} core
 */
export function guardRuns(pi, runtime, core) {
  let unread = "";
  /** The stream was aborted for a runaway, and not by the user. */
  let isOurAbort = false;
  /** @type {GuardStep | undefined} */
  let stopInPlaceOfReply;
  /** A step for the end of the run. It lapses if Pi goes on by itself. @type {GuardStep | undefined} */
  let waiting;
  let errorsInARow = 0;
  /** @type {(() => void) | undefined} */
  let cancelPause;
  /** The latest reply's blocks, before a stop takes its calls away. @type {AssistantMessage["content"]} */
  let streamed = [];

  watchCompaction(pi, runtime, core, (step, ctx) => {
    stopInPlaceOfReply = step;
    ctx.abort();
  });
  pi.on("agent_settled", runtime.safely(RUN_GUARD, onSettled));

  /** @param {GuardStep} step */
  const record = ({ kind, rule }) => runtime.record({ kind, rules: [rule] });

  /** @param {{ type: string, delta: string }} chunk @param {ExtensionContext} ctx */
  function onProse({ type, delta }, ctx) {
    unread += delta;
    if (unread.length < PROSE_PIECE) return;
    if (core.chunk(unread, type === "thinking_delta") && !ctx.signal?.aborted) {
      isOurAbort = true;
      ctx.abort();
    }
    unread = "";
  }

  /** @param {AssistantMessage} reply @param {ExtensionContext} ctx @returns {ReplyEnd} */
  function describeEnd(reply, ctx) {
    unread = "";
    streamed = reply.content;
    const ending = ENDINGS[reply.stopReason] ?? "aborted";
    return {
      route: routeOf(reply),
      ending,
      error: reply.errorMessage,
      mayRetry: ending === "error" && hasRetriesLeft(),
      hasPendingMessage: ctx.hasPendingMessages(),
    };
  }

  function hasRetriesLeft() {
    const { enabled = true, maxRetries = PI_RETRIES } = pi.getSettings().retry ?? {};
    return enabled && errorsInARow < maxRetries;
  }

  /**
   * @param {GuardStep | undefined} coreStep
   * @param {AssistantMessage} reply
   * @param {ExtensionContext} ctx
   * @returns {AssistantMessage | undefined} its replacement
   */
  function carryOut(coreStep, reply, ctx) {
    const step = stopInPlaceOfReply ?? coreStep;
    const isUsersAbort = ctx.signal?.aborted && !isOurAbort && !stopInPlaceOfReply;
    isOurAbort = false;
    stopInPlaceOfReply = undefined;
    // A queued message makes Pi try one more request, which is aborted at once.
    if (!ctx.signal?.aborted) waiting = undefined;
    errorsInARow = reply.stopReason === "error" ? errorsInARow + 1 : 0;
    if (!step || isUsersAbort) return;
    if (step.action === "stop") {
      record(step);
      // The TUI shows the error in the row of a streamed call, and again above it unless the reply still has the call.
      // Pi neither runs nor sends the calls of a reply that ended in an error.
      const calls = ctx.mode === "tui" ? streamed.filter((block) => block.type === "toolCall") : [];
      return { ...reply, content: [...reply.content, ...calls], stopReason: "error", errorMessage: step.text };
    }
    if (step.action === "tell" || (step.action === "retry" && reply.stopReason !== "error")) {
      return void goOnAtTurnEnd(step);
    }
    waiting = step;
    if (step.action === "retry") retryBeforeSettling(step);
    // Pi leaves an aborted reply out of later requests.
    if (step.action === "resume") return { ...reply, stopReason: "stop", errorMessage: undefined };
  }

  /** Pi rebuilds the whole context for any `turn_end` handler, so this one lasts a single turn. @param {GuardStep} step */
  function goOnAtTurnEnd(step) {
    const unsubscribe = pi.on(
      "turn_end",
      runtime.safely(RUN_GUARD, (event, ctx) => {
        unsubscribe();
        if (event.outcome !== "completed" || ctx.signal?.aborted) return;
        record(step);
        const entries = [...event.entries, ...entriesFor(step, event.messageEntryId)];
        // After results Pi goes on by itself, unless a tool has ended the run.
        return event.toolResults.length > 0 ? { entries } : { entries, continue: true };
      }),
    );
  }

  /** An error gets this far only if Pi does not retry it, so Pi's list of errors needs no copy. @param {GuardStep} step */
  function retryBeforeSettling(step) {
    const unsubscribe = pi.on(
      "agent_before_settle",
      runtime.safely(RUN_GUARD, (event, ctx) => {
        unsubscribe();
        if (waiting !== step || event.outcome !== "error") return;
        const branch = ctx.sessionManager.getBranch();
        const reply = branch.findLast((entry) => entry.type === "message" && entry.message.role === "assistant");
        if (!reply) return;
        record(step);
        pauseNextTurn(step.pauseMs);
        return { entries: [...event.entries, ...entriesFor(step, reply.id)], continue: true };
      }),
    );
  }

  /** Only a turn has a signal, by which the user's abort ends the pause at once. @param {number | undefined} ms */
  function pauseNextTurn(ms) {
    cancelPause = pi.on("turn_start", async (_event, { signal }) => {
      cancelPause?.();
      await sleep(ms, undefined, { signal }).catch(() => {});
    });
  }

  function onSettled() {
    cancelPause?.();
    const step = waiting;
    waiting = undefined;
    errorsInARow = 0;
    if (step?.action === "notice") runtime.notice(step.text, { always: true });
    if (step?.action !== "resume") return;
    record(step);
    // An aborted run skips every hook that could continue it.
    pi.sendMessage({ ...NUDGE, content: step.text }, { triggerTurn: true });
  }

  return { onProse, describeEnd, carryOut };
}

/**
 * @param {GuardStep} step
 * @param {string} replyId
 * @returns {SessionBoundaryDraft[]}
 */
function entriesFor({ action, text }, replyId) {
  /** @type {SessionBoundaryDraft[]} */
  const entries = action === "retry" ? [{ type: "context_edit", targetId: replyId, replacement: null }] : [];
  return text ? [...entries, { type: "custom_message", ...NUDGE, content: text }] : entries;
}

/**
 * @param {ExtensionAPI} pi
 * @param {Runtime} runtime
 * @param {Conversation} core
 * @param {Abort} abort
 */
function watchCompaction(pi, runtime, core, abort) {
  /** @type {ReturnType<typeof import("./compaction.js").guardSummaries> | undefined} */
  let guardSummary;
  pi.on("session_compact", () => core.compacted());
  pi.on(
    "session_before_compact",
    runtime.safely(RUN_GUARD, async (event, ctx) => {
      if (!runtime.settings.runGuard || !runtime.covers(ctx.model?.provider, ctx.model?.id)) return;
      guardSummary ??= (await import("./compaction.js")).guardSummaries(pi, runtime, core, abort);
      return guardSummary(event, ctx);
    }),
  );
}
