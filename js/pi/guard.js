// Carries out the guards' steps in Pi.
import { routeOf } from "./history.js";

/**
 * @import { AssistantMessage } from "@earendil-works/pi-ai"
 * @import { ExtensionAPI, ExtensionContext, SessionBoundaryDraft } from "@earendil-works/pi-coding-agent"
 * @import { Conversation, GuardStep, ReplyEnd } from "../types/native.js"
 * @import { Runtime } from "./runtime.js"
 * @typedef {(step: GuardStep, ctx: ExtensionContext) => void} Abort ends the run in place of the reply under way
 */

const RUN_GUARD = "the run guard";
/** Most replies are shorter, and then need no native call while they stream. */
const PROSE_PIECE = 2048;

/** @type {Record<string, ReplyEnd["ending"] | undefined>} */
const ENDINGS = { stop: "finished", toolUse: "finished", length: "length", error: "error" };

/**
 * @param {ExtensionAPI} pi
 * @param {Runtime} runtime
 * @param {Conversation} core
 */
export function guardRuns(pi, runtime, core) {
  let unread = "";
  /** @type {GuardStep | undefined} */
  let abortedBy;
  watchCompaction(pi, runtime, core, (step, ctx) => {
    abortedBy = step;
    ctx.abort();
  });

  /** @param {{ type: string, delta: string }} chunk @param {ExtensionContext} ctx */
  function onProse({ type, delta }, ctx) {
    unread += delta;
    if (unread.length < PROSE_PIECE) return;
    if (core.chunk(unread, type === "thinking_delta")) ctx.abort();
    unread = "";
  }

  /** @param {AssistantMessage} reply @param {ExtensionContext} ctx @returns {ReplyEnd} */
  function describeEnd(reply, ctx) {
    unread = "";
    const ending = ENDINGS[reply.stopReason] ?? "aborted";
    return { route: routeOf(reply), ending, error: reply.errorMessage, hasPendingMessage: ctx.hasPendingMessages() };
  }

  /**
   * @param {GuardStep | undefined} step
   * @param {AssistantMessage} reply
   * @param {ExtensionContext} _ctx
   * @returns {AssistantMessage | undefined} its replacement
   */
  function carryOut(step, reply, _ctx) {
    if (abortedBy) [step, reply, abortedBy] = [abortedBy, { ...reply, content: [] }, undefined];
    if (step?.action === "notice") runtime.notice(step.text);
    else if (step?.action === "retry" || step?.action === "tell") askAgain(step);
    else if (step) {
      runtime.record({ kind: "stopped", rules: [step.rule] });
      // Pi leaves a reply that ended in an error out of later requests.
      return { ...reply, stopReason: "error", errorMessage: step.text };
    }
  }

  /** Pi rebuilds the whole context for any `turn_end` handler, so this one lasts a single turn. @param {GuardStep} step */
  function askAgain({ action, kind, rule, text }) {
    const unsubscribe = pi.on(
      "turn_end",
      runtime.safely(RUN_GUARD, (event, ctx) => {
        unsubscribe();
        if (event.outcome !== "completed" || ctx.signal?.aborted) return;
        runtime.record({ kind, rules: [rule] });
        /** @type {SessionBoundaryDraft[]} */
        const entries = [...event.entries];
        if (action === "retry")
          entries.push({ type: "context_edit", targetId: event.messageEntryId, replacement: null });
        if (text)
          entries.push({
            type: "custom_message",
            customType: "pi-deepseek-tools-nudge",
            content: text,
            display: false,
          });
        return { entries, continue: true };
      }),
    );
  }

  return { onProse, describeEnd, carryOut };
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
