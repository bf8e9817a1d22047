// Adds a hint to the result of a call that failed.

/**
 * @import { AssistantMessage, ToolResultMessage } from "@earendil-works/pi-ai"
 * @import { ExtensionAPI, ExtensionContext, MessageEndEvent } from "@earendil-works/pi-coding-agent"
 * @import { FailedCall, Hints } from "../types/native.js"
 */

/**
 * @param {ExtensionAPI} pi
 * @param {import("./runtime.js").Runtime} runtime
 */
export function addHints(pi, runtime) {
  runtime.onceStarted(() => {
    if (!runtime.settings.repairEnabled || !runtime.settings.recovery) return;
    /** @type {AssistantMessage | undefined} */
    let reply;
    /** @type {Hints | undefined} */
    let hints;

    /**
     * Only this hook sees the result of a call to an unknown tool.
     * @param {MessageEndEvent} event
     * @param {ExtensionContext} ctx
     */
    function onMessage({ message }, ctx) {
      if (message.role === "assistant") reply = message;
      if (message.role !== "toolResult" || !message.isError || !reply) return;
      if (!runtime.covers(reply.provider, reply.model)) return;
      hints ??= new runtime.native.Hints(ctx.cwd);
      const hint = hints.hint(describe(pi, reply, message));
      if (!hint) return;
      const text = `${errorOf(message)}\n\n${hint}`;
      return { message: { ...message, content: message.content.with(0, { type: "text", text }) } };
    }
    pi.on("message_end", runtime.safely("hints", onMessage));
  });
}

/** @param {ToolResultMessage} result */
const errorOf = ({ content: [first] }) => (first?.type === "text" ? first.text : "");

/**
 * @param {ExtensionAPI} pi
 * @param {AssistantMessage} reply
 * @param {ToolResultMessage} result
 * @returns {FailedCall}
 */
function describe(pi, reply, result) {
  const call = reply.content.filter((block) => block.type === "toolCall").find(({ id }) => id === result.toolCallId);
  /** @type {Record<string, any>} */
  const args = call?.arguments ?? {};
  // Pi also takes one edit without its list, and one more beside it.
  const edits = [args.edits, args].flat();
  return {
    tool: result.toolName,
    error: errorOf(result),
    executed: result.durationMs !== undefined,
    malformed: call?.argumentsError !== undefined || reply.stopReason === "length",
    builtIn: pi
      .getAllTools()
      .some(({ name, sourceInfo }) => name === result.toolName && sourceInfo.source === "builtin"),
    path: typeof args.path === "string" ? args.path : null,
    edits: edits
      .filter((edit) => typeof edit?.oldText === "string" && typeof edit.newText === "string")
      .map(({ oldText, newText }) => [oldText, newText]),
    activeTools: pi.getActiveTools(),
  };
}
