// Checks each summary on its way from the provider to Pi's own compaction.
//
// Pi has no hook for a summary. An extension can write the summary itself, but it cannot see whether another one
// already has, and Pi then forgets the file lists that it carries from one compaction to the next. So Pi compacts as
// always, and the provider's `streamSimple` is wrapped until it is done.
import { textOf } from "./run.js";

/**
 * @import { AssistantMessageEventStream } from "@earendil-works/pi-ai"
 * @import { ExtensionAPI, ExtensionContext, SessionBeforeCompactEvent } from "@earendil-works/pi-coding-agent"
 * @import { GuardStep } from "../types/native.js"
 * @import { Runtime } from "./runtime.js"
 */

/**
 * @param {ExtensionAPI} pi
 * @param {Runtime} runtime
 * @param {import("./guard.js").Abort} abort
 * @returns {(event: SessionBeforeCompactEvent, ctx: ExtensionContext) => { cancel: true } | undefined}
 */
export function guardSummaries(pi, runtime, abort) {
  let unwrap = () => {};
  let gaveUpInThisRun = false;
  /** A user who carries on after one stop is not stopped again, or each message would buy a single turn. */
  let hasEndedRun = false;
  /** Waits to see whether the run has another turn, or had its answer already. @type {GuardStep | undefined} */
  let untold;

  /** @param {unknown} _event @param {ExtensionContext} ctx */
  function tell(_event, ctx) {
    if (!untold) return;
    runtime.record({ kind: untold.kind, rules: [untold.rule] });
    // Only the TUI shows why a compaction failed.
    if (ctx.mode !== "tui") runtime.notice(untold.text);
    untold = undefined;
  }

  pi.on("session_compact", () => {
    unwrap();
    gaveUpInThisRun = hasEndedRun = false;
  });
  pi.on("session_compact_failed", () => unwrap());
  pi.on("session_shutdown", () => unwrap());
  pi.on("agent_start", tell);
  pi.on("turn_start", (_event, ctx) => {
    if (!untold) return;
    abort(untold, ctx);
    untold = undefined;
    hasEndedRun = true;
  });
  pi.on("agent_settled", (event, ctx) => {
    tell(event, ctx);
    gaveUpInThisRun = false;
  });

  /**
   * @param {() => AssistantMessageEventStream} request
   * @param {SessionBeforeCompactEvent} event
   * @param {ExtensionContext} ctx
   * @returns {Promise<AssistantMessageEventStream>} the first answer that Pi may see
   */
  async function usableAnswer(request, event, ctx) {
    for (let attempt = 0; ; attempt++) {
      const stream = request();
      const { content, stopReason, provider, model, usage } = await stream.result();
      if (stopReason !== "stop" && stopReason !== "toolUse") return stream;
      const makesCall = content.some((block) => block.type === "toolCall");
      const step = runtime.native.judgeSummary(textOf(content), makesCall, attempt);
      if (!step) return stream;
      pi.appendUsage?.({ kind: "discarded_summary", provider, model, usage });
      if (step.kind === "retried") {
        runtime.record({ kind: step.kind, rules: [step.rule] });
        continue;
      }
      untold = step;
      gaveUpInThisRun = event.reason !== "manual";
      if (hasEndedRun || !gaveUpInThisRun) tell(event, ctx);
      throw new Error(step.text);
    }
  }

  return (event, ctx) => {
    // Pi would try again before every request of this run, each time with the whole conversation.
    if (gaveUpInThisRun && event.reason === "threshold") return { cancel: true };
    unwrap();
    const provider = ctx.model && ctx.modelRegistry.getProvider(ctx.model.provider);
    if (!provider) return;
    const { streamSimple } = provider;
    provider.streamSimple = (model, context, options) => {
      const request = () => streamSimple.call(provider, model, context, options);
      return options?.signal === event.signal ? streamOf(usableAnswer(request, event, ctx)) : request();
    };
    unwrap = () => {
      provider.streamSimple = streamSimple;
      unwrap = () => {};
    };
  };
}

/** @param {Promise<AssistantMessageEventStream>} coming */
function streamOf(coming) {
  const stream = {
    async *[Symbol.asyncIterator]() {
      yield* await coming;
    },
    result: async () => (await coming).result(),
  };
  return /** @type {AssistantMessageEventStream} */ (/** @type {unknown} */ (stream));
}
