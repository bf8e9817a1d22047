// Repairs the calls that a `codemode` script makes. They never pass `message_end`.
import { unpack } from "../patch.js";
import { adopt } from "./revision.js";

/**
 * @import { ExtensionAPI, ExtensionContext, ToolExecutionStartEvent } from "@earendil-works/pi-coding-agent"
 */

/**
 * @param {ExtensionAPI} pi
 * @param {import("./runtime.js").Runtime} runtime
 * @param {import("./repair-context.js").ToolboxCache} toolboxes
 */
export function repairScriptCalls(pi, runtime, toolboxes) {
  /** Scripts of in-scope replies. Calls that another extension's tool makes are not the model's. @type {Set<string>} */
  const scripts = new Set();
  /** Every other call in flight, with its refusal if it has one. @type {Map<string, string | undefined>} */
  const running = new Map();

  /**
   * Pi validates this very `args` object next, so the repair is made in place.
   * @param {ToolExecutionStartEvent} event
   * @param {ExtensionContext} ctx
   */
  function onStart({ toolCallId, parentToolCallId, toolName, args }, ctx) {
    if (toolName === "codemode") {
      if (runtime.covers(ctx.model?.provider, ctx.model?.id)) scripts.add(toolCallId);
      return;
    }
    running.set(toolCallId, undefined);
    if (!scripts.has(parentToolCallId ?? "") || typeof args !== "object" || Array.isArray(args)) return;
    const packed = toolboxes.current().judgeScriptCall(toolName, args, running.size === 1);
    if (packed === null) return;
    const verdict = unpack(packed);
    adopt(runtime, toolName, args, verdict);
    if (verdict.status === "refused") running.set(toolCallId, verdict.reason);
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
