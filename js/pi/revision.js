// Writes the core's finished reply in Pi's blocks.
import { overwrite } from "../patch.js";
import { unparsedText } from "./call-stream.js";

/**
 * @import { AssistantMessage, ToolCall } from "@earendil-works/pi-ai"
 * @import { FinishedBlock, FinishedCall, FinishedReply } from "../types/native.js"
 * @typedef {AssistantMessage["content"][number]} PiBlock
 */

/** @param {import("./runtime.js").Runtime} runtime @param {FinishedReply} finished */
export function report(runtime, { activities, notices }) {
  for (const activity of activities) runtime.record(activity);
  for (const text of notices) runtime.notice(text);
}

/**
 * @param {AssistantMessage} reply
 * @param {FinishedBlock[]} blocks
 * @returns {AssistantMessage}
 */
export function revise(reply, blocks) {
  const content = blocks.map(({ source = -1, text, reasoning, call }) => {
    const sent = reply.content[source];
    if (call) return reviseCall(call, /** @type {ToolCall | undefined} */ (sent));
    if (reasoning !== undefined) return /** @type {PiBlock} */ ({ ...sent, type: "thinking", thinking: reasoning });
    return text === undefined ? sent : /** @type {PiBlock} */ ({ ...sent, text });
  });
  const hasNewCall = blocks.some(({ source, call }) => call && source === undefined);
  return { ...reply, content, stopReason: hasNewCall ? "toolUse" : reply.stopReason };
}

/**
 * Changes a call in place, since the TUI's row holds on to its `arguments`. Another extension's refusal stands.
 * @param {FinishedCall} finished
 * @param {ToolCall} [call]
 */
function reviseCall({ id, name, arguments: args, objection }, call = { type: "toolCall", id, name, arguments: {} }) {
  Object.assign(call, { id, name });
  if (call.argumentsError && unparsedText(call) === undefined) return call;
  if (args) {
    if (Object.isExtensible(call.arguments)) overwrite(call.arguments, args);
    else call.arguments = /** @type {ToolCall["arguments"]} */ (args);
    delete call.argumentsError;
  }
  if (objection) call.argumentsError = objection;
  return call;
}
