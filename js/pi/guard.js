// Tells the run guards what happens in a run, and carries out their steps.
import { Run } from "./run.js";

/**
 * @import { AssistantMessage, ToolResultMessage, UserMessage } from "@earendil-works/pi-ai"
 * @import { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent"
 * @import { GuardStep, RepetitionGuard } from "../types/native.js"
 * @import { Runtime } from "./runtime.js"
 * @typedef {(step: GuardStep, ctx: ExtensionContext) => void} Abort ends the run in place of the reply under way
 */

export const RUN_GUARD = "the run guard";

/**
 * @param {ExtensionAPI} pi
 * @param {Runtime} runtime
 */
export function guardRuns(pi, runtime) {
  const { rememberedCalls, stride } = runtime.native.guardLimits();
  /** @type {GuardStep | null} */
  let abortedBy = null;
  /** @type {Abort} */
  const abort = (step, ctx) => {
    abortedBy = step;
    ctx.abort();
  };
  let run = new Run(runtime.native, rememberedCalls, "");
  let unread = "";
  /** @type {RepetitionGuard | undefined} */
  let repetition;
  watchCompaction(pi, runtime, abort);

  /** @param {{ delta: string, partial: AssistantMessage }} chunk @param {ExtensionContext} ctx */
  function onProse(chunk, ctx) {
    unread += chunk.delta;
    if (unread.length >= stride) read(chunk.partial, ctx);
  }

  /** Aborts a stream that repeats itself. @param {AssistantMessage} reply @param {ExtensionContext} ctx */
  function read(reply, ctx) {
    const text = unread;
    unread = "";
    if (!runtime.covers(reply.provider, reply.model)) return;
    repetition ??= new runtime.native.RepetitionGuard();
    const step = repetition.push(text);
    if (step) abort(step, ctx);
  }

  /** @param {UserMessage} prompt */
  function onPrompt({ content }) {
    run = new Run(runtime.native, rememberedCalls, content);
  }

  /** @param {AssistantMessage} reply @param {ExtensionContext} ctx */
  function onReply(reply, ctx) {
    unread = "";
    repetition = undefined;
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
    return { ...result, content };
  }

  /** Pi leaves a reply that ended in an error out of later requests. @param {AssistantMessage} reply @param {GuardStep} step */
  function stop(reply, step) {
    abortedBy = null;
    runtime.record({ kind: step.kind, rules: [step.rule] });
    const content = reply.content.filter((block) => block.type !== "toolCall");
    return { ...reply, content, stopReason: /** @type {const} */ ("error"), errorMessage: step.text };
  }

  /** Pi rebuilds the whole context for any `turn_end` handler, so this one lasts a single turn. @param {GuardStep} step */
  function askAgain(step) {
    const unsubscribe = pi.on(
      "turn_end",
      runtime.safely(RUN_GUARD, (event, ctx) => {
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

  return {
    onProse,
    onPrompt: runtime.safely(RUN_GUARD, onPrompt),
    onReply: runtime.safely(RUN_GUARD, onReply),
    onResult: runtime.safely(RUN_GUARD, onResult),
  };
}

/**
 * @param {ExtensionAPI} pi
 * @param {Runtime} runtime
 * @param {Abort} abort
 */
function watchCompaction(pi, runtime, abort) {
  /** @type {ReturnType<typeof import("./compaction.js").guardSummaries> | undefined} */
  let guardSummary;
  pi.on(
    "session_before_compact",
    runtime.safely(RUN_GUARD, async (event, ctx) => {
      if (!runtime.covers(ctx.model?.provider, ctx.model?.id)) return;
      guardSummary ??= (await import("./compaction.js")).guardSummaries(pi, runtime, abort);
      return guardSummary(event, ctx);
    }),
  );
}
