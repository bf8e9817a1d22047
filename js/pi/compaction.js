// Checks each summary on its way from the provider to Pi's own compaction.
//
// Pi has no hook for a summary. An extension can write the summary itself, but it cannot see whether another one
// already has, and Pi then forgets the file lists that it carries from one compaction to the next. So Pi compacts as
// always, and the provider's `streamSimple` is wrapped until it is done. Pi does not promise that this works, so where
// it does not, the user is told and Pi compacts unchecked.
import { textOf } from "./history.js";

/**
 * @import { AssistantMessageEventStream } from "@earendil-works/pi-ai"
 * @import { ExtensionAPI, ExtensionContext, SessionBeforeCompactEvent } from "@earendil-works/pi-coding-agent"
 * @import { GuardStep } from "../types/native.js"
 * @import { Runtime } from "./runtime.js"
 */

const UNCHECKED =
  "Compaction summaries cannot be checked with this model or version of Pi, so Pi stores them unchecked.";

/**
 * @param {ExtensionAPI} pi
 * @param {Runtime} runtime
 * @param {import("../types/native.js").Conversation} core
 * @param {import("./guard.js").Abort} abort
 * @returns {(event: SessionBeforeCompactEvent, ctx: ExtensionContext) => { cancel: true } | undefined}
 */
export function guardSummaries(pi, runtime, core, abort) {
  /** @type {(() => void) | undefined} */
  let restore;
  let awaitsSummary = false;
  let gaveUpInThisRun = false;
  /** A user who carries on after one stop is not stopped again, or each message would buy a single turn. */
  let hasEndedRun = false;
  /** Waits to see whether the run has another turn, or had its answer already. @type {GuardStep | undefined} */
  let untold;

  function unwrap() {
    restore?.();
    restore = undefined;
    awaitsSummary = false;
  }

  /** @param {unknown} _event @param {ExtensionContext} ctx */
  function tell(_event, ctx) {
    if (!untold) return;
    runtime.record({ kind: untold.kind, rules: [untold.rule] });
    // Only the TUI shows why a compaction failed.
    if (ctx.mode !== "tui") runtime.notice(untold.text, { always: true });
    untold = undefined;
  }

  pi.on("session_compact", (event) => {
    if (awaitsSummary && !event.fromExtension) runtime.notice(UNCHECKED);
    unwrap();
    gaveUpInThisRun = hasEndedRun = false;
  });
  pi.on("session_compact_failed", unwrap);
  pi.on("session_shutdown", unwrap);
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
      awaitsSummary = false;
      const { content, stopReason, provider, model, usage } = await stream.result();
      if (stopReason !== "stop" && stopReason !== "toolUse") return stream;
      const makesCall = content.some((block) => block.type === "toolCall");
      const step = core.summary(textOf(content), makesCall, attempt);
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
    awaitsSummary = true;
    const provider = ctx.model && ctx.modelRegistry.getProvider?.(ctx.model.provider);
    restore = wrapRequests(provider, event.signal, (request) => usableAnswer(request, event, ctx));
  };
}

/**
 * Sends a provider's requests that carry `signal` through `check`.
 * @param {ReturnType<ExtensionContext["modelRegistry"]["getProvider"]>} provider
 * @param {AbortSignal} signal
 * @param {(request: () => AssistantMessageEventStream) => Promise<AssistantMessageEventStream>} check
 * @returns {(() => void) | undefined} undoes it
 */
function wrapRequests(provider, signal, check) {
  if (typeof provider?.streamSimple !== "function") return;
  const { streamSimple } = provider;
  /** @type {typeof streamSimple} */
  const wrapped = (model, context, options, ...rest) => {
    const request = () => streamSimple.call(provider, model, context, options, ...rest);
    return options?.signal === signal ? streamOf(check(request)) : request();
  };
  // Unlike an assignment, this does not throw if the provider is frozen.
  Reflect.set(provider, "streamSimple", wrapped);
  return () => {
    if (provider.streamSimple === wrapped) provider.streamSimple = streamSimple;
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
