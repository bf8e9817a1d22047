// Hands each chunk and message to the features that follow them. Pi awaits every handler for every chunk, so they
// share one handler for each of the two hooks.
import { guardRuns, RUN_GUARD } from "./guard.js";
import { hintAtFailures } from "./hints.js";
import { repairReplies } from "./repair.js";

/**
 * @import { ExtensionAPI, ExtensionContext, MessageEndEvent, MessageUpdateEvent } from "@earendil-works/pi-coding-agent"
 * @import { AssistantMessage } from "@earendil-works/pi-ai"
 * @import { Runtime } from "./runtime.js"
 */

/**
 * @param {ExtensionAPI} pi
 * @param {Runtime} runtime
 */
export function followMessages(pi, runtime) {
  runtime.onceStarted(({ cwd }) => {
    const { repairEnabled, recovery, runGuard } = runtime.settings;
    if (!repairEnabled && !runGuard) return;
    const repair = repairEnabled ? repairReplies(pi, runtime, cwd) : undefined;
    const addHint = repairEnabled && recovery ? hintAtFailures(pi, runtime, cwd) : undefined;
    const guard = runGuard ? guardRuns(pi, runtime) : undefined;
    /** The last reply, if its model is in scope. @type {AssistantMessage | undefined} */
    let reply;

    /** @param {MessageUpdateEvent} event @param {ExtensionContext} ctx */
    function onChunk({ assistantMessageEvent: chunk }, ctx) {
      try {
        if (chunk.type === "toolcall_delta") repair?.onCallDelta(chunk);
        else if (chunk.type === "thinking_delta" || chunk.type === "text_delta") guard?.onProse(chunk, ctx);
        else if (chunk.type === "toolcall_start") repair?.onCallStart(chunk, ctx);
        else if (chunk.type === "toolcall_end") repair?.onCallEnd(chunk);
      } catch {
        runtime.reportFault(chunk.type.startsWith("toolcall") ? "repair" : RUN_GUARD);
      }
    }

    /**
     * Each feature sees what the one before has made of the message.
     * @param {MessageEndEvent} event
     * @param {ExtensionContext} ctx
     */
    function onMessage({ message }, ctx) {
      let changed;
      if (message.role === "assistant") {
        const isCovered = runtime.covers(message.provider, message.model);
        changed = isCovered ? repair?.onReply(message, ctx) : undefined;
        reply = isCovered ? (changed ?? message) : undefined;
        changed = guard?.onReply(changed ?? message, ctx) ?? changed;
      } else if (message.role === "toolResult") {
        changed = message.isError && reply ? addHint?.(message, reply) : undefined;
        changed = guard?.onResult(changed ?? message, ctx) ?? changed;
      } else if (message.role === "user") {
        guard?.onPrompt(message, ctx);
      }
      return changed && { message: changed };
    }

    pi.on("message_update", onChunk);
    pi.on("message_end", onMessage);
  });
}
