// Tells the conversation of each chunk and message, and applies its answers. Pi awaits every handler for every chunk,
// so there is one handler for each of the two hooks.
import { unpack } from "../patch.js";
import {
  appendTo,
  describeCall,
  endStream,
  restoreName,
  startStream,
  streamFinder,
  watchBlocks,
} from "./call-stream.js";
import { guardRuns } from "./guard.js";
import { blocksOf, describeResult, hearCustom, textOf } from "./history.js";
import { report, revise } from "./revision.js";
import { repairScriptCalls } from "./script-calls.js";

/**
 * @import { ExtensionAPI, ExtensionContext, MessageEndEvent, MessageUpdateEvent } from "@earendil-works/pi-coding-agent"
 * @import { AssistantMessage, ToolResultMessage } from "@earendil-works/pi-ai"
 * @import { SentBlock } from "../boundary.js"
 * @import { CallStream } from "./call-stream.js"
 * @import { PiConversation } from "./conversation.js"
 * @import { Runtime } from "./runtime.js"
 */

/**
 * @param {ExtensionAPI} pi
 * @param {Runtime} runtime
 * @param {PiConversation} conversation
 */
export function followMessages(pi, runtime, conversation) {
  const { core } = conversation;
  const guard = guardRuns(pi, runtime, core);
  /** The reply under way, by content index. @type {(CallStream | undefined)[]} */
  let streams = [];
  /** Whether its model is in scope, once that is known. @type {boolean | undefined} */
  let isCovered;
  /** @type {(() => void) | undefined} */
  let stopWatching;
  let followsScripts = false;

  /** @param {AssistantMessage} reply @param {ExtensionContext} ctx */
  function begin({ provider, model }, ctx) {
    if (runtime.covers(provider, model)) return Boolean(conversation.follow(ctx));
    conversation.isFollowing = false;
    return false;
  }

  const onBlock = runtime.safely(
    "repair",
    (/** @type {AssistantMessage["content"][number]} */ block, /** @type {number} */ index) => {
      if (block.type === "toolCall") streams[index] ??= startStream(core, block);
    },
  );

  /** @param {MessageUpdateEvent} event @param {ExtensionContext} ctx */
  function onChunk({ assistantMessageEvent: chunk }, ctx) {
    if (!("contentIndex" in chunk)) return;
    if (isCovered === undefined) {
      // After a fault in `begin`, the rest of this reply is Pi's alone.
      isCovered = false;
      isCovered = begin(chunk.partial, ctx);
    }
    if (!isCovered) return;
    if (runtime.settings.repairEnabled) {
      stopWatching ??= watchBlocks(chunk.partial, onBlock);
      if (chunk.type === "toolcall_start") onBlock(chunk.partial.content[chunk.contentIndex], chunk.contentIndex);
    }
    const stream = streams[chunk.contentIndex];
    if (chunk.type === "thinking_delta" || chunk.type === "text_delta") guard.onProse(chunk, ctx);
    else if (chunk.type === "toolcall_delta" && stream) appendTo(stream, chunk.delta);
    else if (chunk.type === "toolcall_end" && stream) endStream(stream);
  }

  /** @param {AssistantMessage} reply @param {ExtensionContext} ctx */
  function onReply(reply, ctx) {
    const [streamed, wasCovered] = [streams, isCovered];
    stopWatching?.();
    [streams, isCovered, stopWatching] = [[], undefined, undefined];
    for (const stream of streamed) if (stream) restoreName(stream);
    if (!(wasCovered ?? begin(reply, ctx))) return;
    const streamOf = streamFinder(streamed);
    /** @type {SentBlock[]} */
    const blocks = reply.content.map((block) => {
      if (block.type === "toolCall") return describeCall(block, streamOf(block));
      return block.type === "text" ? ["text", block.text ?? ""] : ["reasoning", block.thinking ?? ""];
    });
    const packed = core.reply(blocks, guard.describeEnd(reply, ctx));
    const finished = packed === null ? undefined : unpack(packed);
    if (finished) report(runtime, finished);
    const revised = finished?.blocks && revise(reply, finished.blocks);
    if (!followsScripts && (revised ?? reply).content.some((block) => "name" in block && block.name === "codemode")) {
      followsScripts = true;
      repairScriptCalls(pi, runtime, conversation);
    }
    return guard.carryOut(finished?.step, revised ?? reply, ctx) ?? revised;
  }

  /** `message_end` is the only hook that sees the result of a call to an unknown tool. @param {ToolResultMessage} result */
  function onResult(result) {
    const answer = core.result(describeResult(result));
    if (!answer) return;
    if (answer.step) runtime.record({ kind: answer.step.kind, tool: result.toolName, rules: [answer.step.rule] });
    const blocks = blocksOf(result.content);
    const last = blocks.at(-1);
    /** @type {ToolResultMessage["content"]} */
    const content =
      last?.type === "text"
        ? blocks.with(-1, { ...last, text: `${last.text}\n\n${answer.addition}` })
        : [...blocks, { type: "text", text: answer.addition }];
    return { ...result, content };
  }

  /** @param {MessageEndEvent} event @param {ExtensionContext} ctx */
  function onMessage({ message }, ctx) {
    let changed;
    if (message.role === "assistant") changed = onReply(message, ctx);
    else if (!conversation.isFollowing) return;
    else if (message.role === "toolResult") changed = onResult(message);
    else if (message.role === "user") conversation.prompt(textOf(message.content), ctx);
    else if (message.role === "custom") hearCustom(core, message);
    return changed && { message: changed };
  }

  pi.on("message_update", runtime.safely("repair", onChunk));
  pi.on("message_end", runtime.safely("repair", onMessage));
}
