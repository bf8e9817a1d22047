// Repairs a reply's calls in `message_end`, before Pi validates them.
import { UNNAMED_TOOL, unpack, unusedId } from "../patch.js";
import { appendTo, describeCall, endStream, startStream } from "./call-stream.js";
import { earlierTexts, storedCalls, ToolboxCache } from "./repair-context.js";
import { revise } from "./revision.js";
import { repairScriptCalls } from "./script-calls.js";

/**
 * @import { AssistantMessage, ToolCall } from "@earendil-works/pi-ai"
 * @import { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent"
 * @import { Block } from "../types/native.js"
 * @import { CallStream } from "./call-stream.js"
 * @import { Runtime } from "./runtime.js"
 */

/**
 * @param {ExtensionAPI} pi
 * @param {Runtime} runtime
 * @param {string} cwd
 */
export function repairReplies(pi, runtime, cwd) {
  const toolboxes = new ToolboxCache(pi, runtime, cwd);
  const recovers = runtime.settings.recovery === true;
  /** By content index. @type {(CallStream | undefined)[]} */
  let streams = [];
  /** @type {Set<string> | undefined} */
  let ids;
  let followsScripts = false;

  /** @param {ToolCall} call @param {ExtensionContext} ctx */
  function claimId(call, ctx) {
    ids ??= new Set(storedCalls(ctx).map(({ id }) => id));
    call.id = unusedId(ids, call.id);
  }

  /**
   * The TUI makes a call's row from the id and name that it has when it starts.
   * @param {{ contentIndex: number, partial: AssistantMessage }} chunk
   * @param {ExtensionContext} ctx
   */
  function onCallStart({ contentIndex, partial }, ctx) {
    if (!runtime.covers(partial.provider, partial.model)) return;
    const call = /** @type {ToolCall} */ (partial.content[contentIndex]);
    if (recovers) claimId(call, ctx);
    const realName = toolboxes.settled.has(call.name) ? null : toolboxes.current().realName(call.name);
    const stream = startStream(call);
    streams[contentIndex] = stream;
    if (realName) [stream.wrongName, call.name] = [call.name, realName];
  }

  /** @param {{ contentIndex: number, delta: string }} chunk */
  function onCallDelta(chunk) {
    const stream = streams[chunk.contentIndex];
    if (stream) appendTo(stream, chunk.delta);
  }

  /** @param {{ contentIndex: number }} chunk */
  function onCallEnd(chunk) {
    const stream = streams[chunk.contentIndex];
    if (stream) endStream(stream);
  }

  /**
   * Most replies need nothing, and their text alone shows it. Listing Pi's tools would take longer than that look, but
   * no change is made on a list that may be out of date. Only calls to Pi's file and shell tools can pass it.
   * @param {AssistantMessage} reply
   * @param {ExtensionContext} ctx
   * @returns {AssistantMessage | undefined} its replacement
   */
  function onReply(reply, ctx) {
    const streamed = streams;
    streams = [];
    return judge(reply, streamed, ctx);
  }

  /**
   * @param {AssistantMessage} reply
   * @param {typeof streams} streamed
   * @param {ExtensionContext} ctx
   */
  function judge(reply, streamed, ctx) {
    /** @type {Block[]} */
    const blocks = reply.content.map((block, index) => {
      if (block.type !== "toolCall")
        return block.type === "text" ? ["text", block.text] : ["reasoning", block.thinking];
      // Only a verdict may leave the real name on a call, since its fields have not been checked until then.
      block.name = streamed[index]?.wrongName ?? block.name;
      return describeCall(block, streamed[index]);
    });
    const finished = reply.stopReason === "stop" || reply.stopReason === "toolUse";
    const packed = toolboxes.current().judgeReply(blocks, finished, (word) => earlierTexts(ctx, word));
    const revised = packed === null ? undefined : revise(runtime, reply, unpack(packed));

    for (const block of (revised ?? reply).content) {
      if (block.type !== "toolCall") continue;
      if (recovers && !streamed.some((stream) => stream?.call.id === block.id)) claimId(block, ctx);
      if (recovers) block.name ||= UNNAMED_TOOL;
      if (block.name !== "codemode" || followsScripts) continue;
      followsScripts = true;
      repairScriptCalls(pi, runtime, toolboxes);
    }
    return revised;
  }

  return { onCallStart, onCallDelta, onCallEnd, onReply: runtime.safely("repair", onReply) };
}
