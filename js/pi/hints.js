// Adds a hint to the result of a call that failed.

/**
 * @import { AssistantMessage, ToolResultMessage } from "@earendil-works/pi-ai"
 * @import { ExtensionAPI } from "@earendil-works/pi-coding-agent"
 * @import { FailedCall, Hints } from "../types/native.js"
 */

/**
 * Runs in `message_end`, the only hook that sees the result of a call to an unknown tool.
 * @param {ExtensionAPI} pi
 * @param {import("./runtime.js").Runtime} runtime
 * @param {string} cwd
 */
export function hintAtFailures(pi, runtime, cwd) {
  /** @type {Hints | undefined} */
  let hints;

  /** @param {ToolResultMessage} result @param {AssistantMessage} reply */
  function addHint(result, reply) {
    hints ??= new runtime.native.Hints(cwd);
    const hint = hints.hint(describe(pi, reply, result));
    if (!hint) return;
    return { ...result, content: result.content.with(0, { type: "text", text: `${errorOf(result)}\n\n${hint}` }) };
  }
  return runtime.safely("hints", addHint);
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
