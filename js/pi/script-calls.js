// Repairs the calls that a `codemode` script makes. They never pass `message_end`.
import { overwrite, unpack } from "../patch.js";
import { report } from "./revision.js";

/**
 * @import { ExtensionAPI, ToolExecutionStartEvent } from "@earendil-works/pi-coding-agent"
 */

/**
 * @param {ExtensionAPI} pi
 * @param {import("./runtime.js").Runtime} runtime
 * @param {import("./conversation.js").PiConversation} conversation
 */
export function repairScriptCalls(pi, runtime, conversation) {
  /** Scripts of in-scope replies. Calls that another extension's tool makes are not the model's. @type {Set<string>} */
  const scripts = new Set();
  /** Every other call in flight, with its refusal if it has one. @type {Map<string, string | undefined>} */
  const running = new Map();

  /**
   * Pi validates this very `args` object next, so the repair is made in place.
   * @param {ToolExecutionStartEvent} event
   */
  function onStart({ toolCallId, parentToolCallId, toolName, args }) {
    if (toolName === "codemode") {
      if (conversation.isFollowing) scripts.add(toolCallId);
      return;
    }
    running.set(toolCallId, undefined);
    if (!scripts.has(parentToolCallId ?? "") || typeof args !== "object" || Array.isArray(args)) return;
    const packed = conversation.withTools().scriptCall(toolName, args, running.size === 1);
    if (packed === null) return;
    const finished = unpack(packed);
    report(runtime, finished);
    const call = finished.blocks?.[0].call;
    if (call?.arguments) overwrite(args, call.arguments);
    running.set(toolCallId, call?.objection);
  }

  pi.on("tool_execution_start", runtime.safely("repair", onStart));
  pi.on("tool_call", ({ toolCallId }) => {
    const reason = running.get(toolCallId);
    return reason ? { block: true, reason } : undefined;
  });
  pi.on("tool_execution_end", ({ toolCallId }) => {
    scripts.delete(toolCallId);
    running.delete(toolCallId);
  });
}
