// Checks each summary on its way from the provider to Pi's own compaction.
//
// Pi has no hook for a summary. An extension can write the summary itself, but it cannot see whether another one
// already has, and Pi then forgets the file lists that it carries from one compaction to the next. So Pi compacts as
// always, and the provider's `streamSimple` is wrapped until it is done.
import { textOf } from "./run.js";

/**
 * @import { AssistantMessageEventStream } from "@earendil-works/pi-ai"
 * @import { ExtensionAPI, ExtensionContext, SessionBeforeCompactEvent } from "@earendil-works/pi-coding-agent"
 * @import { Runtime } from "./runtime.js"
 */

/**
 * @param {ExtensionAPI} pi
 * @param {Runtime} runtime
 * @returns {(event: SessionBeforeCompactEvent, ctx: ExtensionContext) => { cancel: true } | undefined}
 */
export function guardSummaries(pi, runtime) {
  let unwrap = () => {};
  let gaveUp = false;
  pi.on("session_compact", () => unwrap());
  pi.on("session_compact_failed", () => unwrap());
  pi.on("session_shutdown", () => unwrap());
  pi.on("agent_start", () => {
    gaveUp = false;
  });
  pi.on("agent_settled", () => {
    gaveUp = false;
  });

  /**
   * @param {() => AssistantMessageEventStream} request
   * @param {ExtensionContext} ctx
   * @returns {Promise<AssistantMessageEventStream>} the first answer that Pi may see
   */
  async function usableAnswer(request, ctx) {
    for (let attempt = 0; ; attempt++) {
      const stream = request();
      const { content, stopReason, provider, model, usage } = await stream.result();
      if (stopReason !== "stop" && stopReason !== "toolUse") return stream;
      const makesCall = content.some((block) => block.type === "toolCall");
      const step = runtime.native.judgeSummary(textOf(content), makesCall, attempt);
      if (!step) return stream;
      runtime.record({ kind: step.kind, rules: [step.rule] });
      pi.appendUsage?.({ kind: "discarded_summary", provider, model, usage });
      if (step.kind === "retried") continue;
      gaveUp = !ctx.isIdle();
      // Only the TUI shows why a compaction failed.
      if (ctx.mode !== "tui") runtime.notice(step.text);
      throw new Error(step.text);
    }
  }

  return ({ reason, signal }, ctx) => {
    // Pi would try again before every request of this run, each time with the whole conversation.
    if (gaveUp && reason === "threshold") return { cancel: true };
    unwrap();
    const provider = ctx.model && ctx.modelRegistry.getProvider(ctx.model.provider);
    if (!provider) return;
    const { streamSimple } = provider;
    provider.streamSimple = (model, context, options) => {
      const request = () => streamSimple.call(provider, model, context, options);
      return options?.signal === signal ? streamOf(usableAnswer(request, ctx)) : request();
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
