// Tells the run guards what happens in a run, and carries out their steps.
import { Run } from "./run.js";

/**
 * @import { AssistantMessage, ToolResultMessage } from "@earendil-works/pi-ai"
 * @import { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent"
 * @import { GuardStep, RepetitionGuard } from "../types/native.js"
 * @import { Runtime } from "./runtime.js"
 * @typedef {(step: GuardStep, ctx: ExtensionContext) => void} Abort ends the run in place of the reply under way
 */

const FEATURE = "the run guard";

/**
 * @param {ExtensionAPI} pi
 * @param {Runtime} runtime
 */
export function guardRuns(pi, runtime) {
  runtime.onceStarted(() => {
    if (!runtime.settings.runGuard) return;
    const abort = watchMessages(pi, runtime);
    /** @type {ReturnType<typeof import("./compaction.js").guardSummaries> | undefined} */
    let guardSummary;
    pi.on(
      "session_before_compact",
      runtime.safely(FEATURE, async (event, ctx) => {
        if (!runtime.covers(ctx.model?.provider, ctx.model?.id)) return;
        guardSummary ??= (await import("./compaction.js")).guardSummaries(pi, runtime, abort);
        return guardSummary(event, ctx);
      }),
    );
  });
}

/**
 * @param {ExtensionAPI} pi
 * @param {Runtime} runtime
 * @returns {Abort}
 */
function watchMessages(pi, runtime) {
  const { rememberedCalls, stride } = runtime.native.guardLimits();
  /** @type {GuardStep | null} */
  let abortedBy = null;
  /** @type {Abort} */
  const abort = (step, ctx) => {
    abortedBy = step;
    ctx.abort();
  };
  const endStream = watchStream(pi, runtime, stride, abort);
  let run = new Run(runtime.native, rememberedCalls, "");

  /** @param {AssistantMessage} reply @param {ExtensionContext} ctx */
  function onReply(reply, ctx) {
    endStream();
    if (abortedBy) return stop({ ...reply, content: [] }, abortedBy);
    if (!runtime.covers(reply.provider, reply.model)) return void run.skip();
    const step = run.reply(reply);
    if (!step) return;
    if (step.kind === "stopped") return stop(reply, step);
    if (step.kind === "retried" || (pi.getActiveTools().length > 0 && !ctx.hasPendingMessages())) askAgain(step);
  }

  /** @param {ToolResultMessage} result */
  function onResult(result) {
    const step = run.result(result);
    if (!step) return;
    runtime.record({ kind: step.kind, tool: result.toolName, rules: [step.rule] });
    const last = result.content.at(-1);
    /** @type {ToolResultMessage["content"]} */
    const content =
      last?.type === "text"
        ? result.content.with(-1, { ...last, text: `${last.text}\n\n${step.text}` })
        : [...result.content, { type: "text", text: step.text }];
    return { message: { ...result, content } };
  }

  /** Pi leaves a reply that ended in an error out of later requests. @param {AssistantMessage} reply @param {GuardStep} step */
  function stop(reply, step) {
    abortedBy = null;
    runtime.record({ kind: step.kind, rules: [step.rule] });
    const content = reply.content.filter((block) => block.type !== "toolCall");
    return { message: { ...reply, content, stopReason: /** @type {const} */ ("error"), errorMessage: step.text } };
  }

  /** Pi rebuilds the whole context for any `turn_end` handler, so this one lasts a single turn. @param {GuardStep} step */
  function askAgain(step) {
    const unsubscribe = pi.on(
      "turn_end",
      runtime.safely(FEATURE, (event, ctx) => {
        unsubscribe();
        if (event.outcome !== "completed" || event.toolResults.length > 0 || ctx.signal?.aborted) return;
        runtime.record({ kind: step.kind, rules: [step.rule] });
        /** @type {(typeof event.entries)[number]} */
        const entry =
          step.kind === "retried"
            ? { type: "context_edit", targetId: event.messageEntryId, replacement: null }
            : { type: "custom_message", customType: "pi-deepseek-tools-nudge", content: step.text, display: false };
        return { entries: [...event.entries, entry], continue: true };
      }),
    );
  }

  pi.on(
    "message_end",
    runtime.safely(FEATURE, ({ message }, ctx) => {
      if (message.role === "toolResult") return onResult(message);
      if (message.role === "assistant") return onReply(message, ctx);
      if (message.role === "user") run = new Run(runtime.native, rememberedCalls, message.content);
    }),
  );
  return abort;
}

/**
 * Aborts a stream that repeats itself.
 * @param {ExtensionAPI} pi
 * @param {Runtime} runtime
 * @param {number} stride
 * @param {Abort} abort
 * @returns {() => void} ends the reply
 */
function watchStream(pi, runtime, stride, abort) {
  let unread = "";
  /** @type {RepetitionGuard | undefined} */
  let guard;

  const read = runtime.safely(FEATURE, (/** @type {AssistantMessage} */ reply, ctx) => {
    const text = unread;
    unread = "";
    if (!runtime.covers(reply.provider, reply.model)) return;
    guard ??= new runtime.native.RepetitionGuard();
    const step = guard.push(text);
    if (step) abort(step, ctx);
  });

  pi.on("message_update", ({ assistantMessageEvent: update }, ctx) => {
    if (update.type !== "text_delta" && update.type !== "thinking_delta") return;
    unread += update.delta;
    if (unread.length >= stride) read(update.partial, ctx);
  });

  return () => {
    unread = "";
    guard = undefined;
  };
}
