// Lays the core's changes over one of Pi's replies.
import { overwrite } from "../patch.js";

/**
 * @import { AssistantMessage, ToolCall } from "@earendil-works/pi-ai"
 * @import { Change, Verdict } from "../types/native.js"
 * @import { Runtime } from "./runtime.js"
 */

/**
 * @param {Runtime} runtime
 * @param {AssistantMessage} reply
 * @param {Change[]} changes
 * @returns {AssistantMessage}
 */
export function revise(runtime, reply, changes) {
  /** @type {AssistantMessage["content"]} */
  const content = [];
  let { stopReason } = reply;
  for (let index = 0; index < changes.length; index++) {
    const block = reply.content[index];
    const { text, verdict, recovered } = changes[index];
    if (block.type === "toolCall" && verdict) apply(runtime, block, verdict, content);
    else if (text === undefined) content.push(block);
    else if (block.type === "thinking") content.push({ ...block, thinking: text });
    else if (block.type === "text" && text) content.push({ ...block, text });
    if (!recovered) continue;
    for (const found of recovered) apply(runtime, newCall("", {}), found, content);
    stopReason = "toolUse";
  }
  return { ...reply, content, stopReason };
}

/**
 * Changes a call in place, since the TUI's row holds on to its `arguments`.
 * @param {Runtime} runtime
 * @param {ToolCall} call
 * @param {Verdict} verdict
 * @param {AssistantMessage["content"]} content gets the call, and any that were run together with it
 */
function apply(runtime, call, verdict, content) {
  const each = verdict.arguments;
  call.name = verdict.name ?? call.name;
  adopt(runtime, call.name, call.arguments, verdict);
  if (each) delete call.argumentsError;
  if (verdict.status === "refused") call.argumentsError = verdict.reason;
  content.push(call);
  for (let index = 1; each && index < each.length; index++) content.push(newCall(call.name, each[index]));
}

/**
 * Records a verdict, and gives a call its first set of arguments in place.
 * @param {Runtime} runtime
 * @param {string} tool
 * @param {object} args
 * @param {Verdict} verdict
 */
export function adopt(runtime, tool, args, { status, rules, routine, arguments: each, discard }) {
  if (status === "unjudged") runtime.notice(`Calls to ${tool} go to Pi as they are: they could not be checked.`);
  if (status === "refused" || (status === "repaired" && !routine)) runtime.record({ kind: status, tool, rules });
  if (each || discard) overwrite(args, each?.[0] ?? {});
}

/**
 * @param {string} name
 * @param {Record<string, unknown>} args
 */
const newCall = (name, args) => /** @type {ToolCall} */ ({ type: "toolCall", id: "", name, arguments: args });
