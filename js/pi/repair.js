// Repairs a reply's calls in `message_end`, before Pi validates them.
import { overwrite, UNNAMED_TOOL, unpack, unusedId } from "../patch.js";
import { CallStream, describeCall } from "./call-stream.js";
import { earlierTexts, storedCalls, ToolboxCache } from "./repair-context.js";

/**
 * @import { AssistantMessage, ToolCall } from "@earendil-works/pi-ai"
 * @import { ExtensionAPI, ExtensionContext, MessageEndEvent, MessageUpdateEvent } from "@earendil-works/pi-coding-agent"
 * @import { Block, Revision, Verdict } from "../types/native.js"
 * @import { Runtime } from "./runtime.js"
 */

/**
 * @param {ExtensionAPI} pi
 * @param {Runtime} runtime
 */
export function repairCalls(pi, runtime) {
  runtime.onceStarted((ctx) => {
    if (runtime.settings.repairEnabled) watchReplies(pi, runtime, ctx.cwd);
  });
}

/**
 * @param {Runtime} runtime
 * @param {string} tool
 * @param {Verdict} verdict
 */
function report(runtime, tool, { status, rules, routine }) {
  if (status === "unjudged") runtime.notice(`Calls to ${tool} go to Pi as they are: they could not be checked.`);
  if (status === "refused" || (status === "repaired" && !routine)) runtime.record({ kind: status, tool, rules });
}

/**
 * @param {ExtensionAPI} pi
 * @param {Runtime} runtime
 * @param {string} cwd
 */
function watchReplies(pi, runtime, cwd) {
  const toolboxes = new ToolboxCache(pi, runtime, cwd);
  const recovers = runtime.settings.recovery === true;
  /** By content index. @type {(CallStream | undefined)[]} */
  let streams = [];
  /** @type {Set<string> | undefined} */
  let ids;
  /** @type {Promise<void> | undefined} */
  let scriptRepair;

  /** @param {ToolCall} call @param {ExtensionContext} ctx */
  function claimId(call, ctx) {
    ids ??= new Set(storedCalls(ctx).map(({ id }) => id));
    call.id = unusedId(ids, call.id);
  }

  /**
   * The TUI makes a call's row from the id and name that it has when it starts.
   * @param {MessageUpdateEvent} event
   * @param {ExtensionContext} ctx
   */
  function onChunk({ assistantMessageEvent: chunk }, ctx) {
    if (chunk.type === "toolcall_delta") {
      streams[chunk.contentIndex]?.append(chunk.delta);
    } else if (chunk.type === "toolcall_end") {
      streams[chunk.contentIndex]?.end();
    } else if (chunk.type === "toolcall_start" && runtime.covers(chunk.partial.provider, chunk.partial.model)) {
      const call = /** @type {ToolCall} */ (chunk.partial.content[chunk.contentIndex]);
      if (recovers) claimId(call, ctx);
      const realName = toolboxes.settled.includes(call.name) ? null : toolboxes.current().realName(call.name);
      const stream = new CallStream(call);
      streams[chunk.contentIndex] = stream;
      if (realName) [stream.wrongName, call.name] = [call.name, realName];
    }
  }

  /**
   * Changes a call in place, since the TUI's row holds on to its `arguments`.
   * @param {ToolCall} call
   * @param {Verdict} verdict
   * @returns {ToolCall[]} the call, and any that were run together with it
   */
  function apply(call, verdict) {
    const [first, ...more] = verdict.arguments ?? [];
    call.name = verdict.name ?? call.name;
    report(runtime, call.name, verdict);
    if (first || verdict.discard) overwrite(call.arguments, first ?? {});
    if (first) delete call.argumentsError;
    if (verdict.status === "refused") call.argumentsError = verdict.reason;
    return [call, ...more.map((args) => newCall(call.name, args))];
  }

  /**
   * @param {AssistantMessage} message
   * @param {Revision} revision
   * @returns {AssistantMessage}
   */
  function revise(message, { texts, calls, recovered }) {
    const revised = message.content.map((block) => [block]);
    for (const [index, text] of texts) {
      const block = message.content[index];
      if (block.type === "thinking") revised[index] = [{ ...block, thinking: text }];
      if (block.type === "text") revised[index] = text ? [{ ...block, text }] : [];
    }
    for (const [index, verdict] of calls)
      revised[index] = apply(/** @type {ToolCall} */ (message.content[index]), verdict);
    for (const [index, verdict] of recovered) revised[index].push(...apply(newCall("", {}), verdict));
    return { ...message, content: revised.flat(), stopReason: recovered.length > 0 ? "toolUse" : message.stopReason };
  }

  /**
   * Listing Pi's tools costs about 10 µs a turn. Calls to its own tools can be found clean without
   * that, but no change is made on a list that may be out of date.
   * @param {Block[]} blocks
   * @param {boolean} finished
   * @param {ExtensionContext} ctx
   */
  function judge(blocks, finished, ctx) {
    const history = (/** @type {string} */ word) => earlierTexts(ctx, word);
    const isSettled =
      blocks.at(-1)?.[0] === "call" &&
      blocks.every((block) => block[0] !== "call" || toolboxes.settled.includes(block[1]));
    const toolbox = (isSettled && toolboxes.last) || toolboxes.current();
    const packed = toolbox.judgeReply(blocks, finished, history);
    if (packed === null || !isSettled || toolboxes.current() === toolbox) return packed;
    return toolboxes.current().judgeReply(blocks, finished, history);
  }

  /**
   * @param {MessageEndEvent} event
   * @param {ExtensionContext} ctx
   */
  function onMessage({ message }, ctx) {
    if (message.role !== "assistant" || !runtime.covers(message.provider, message.model)) return;
    const streamed = streams;
    streams = [];

    /** @type {Block[]} */
    const blocks = message.content.map((block, index) => {
      if (block.type === "toolCall") {
        // Only a verdict may leave the real name on a call, since its fields have not been checked until then.
        block.name = streamed[index]?.wrongName ?? block.name;
        return describeCall(block, streamed[index]);
      }
      return block.type === "text" ? ["text", block.text] : ["reasoning", block.thinking];
    });
    const finished = message.stopReason === "stop" || message.stopReason === "toolUse";
    const packed = judge(blocks, finished, ctx);
    const reply = packed === null ? message : revise(message, unpack(packed));

    let runsScript = false;
    for (const block of reply.content) {
      if (block.type !== "toolCall") continue;
      if (recovers && !streamed.some((stream) => stream?.call.id === block.id)) claimId(block, ctx);
      if (recovers) block.name ||= UNNAMED_TOOL;
      runsScript ||= block.name === "codemode";
    }
    const result = packed === null ? undefined : { message: reply };
    if (!runsScript) return result;
    scriptRepair ??= import("./script-calls.js").then(({ repairScriptCalls }) =>
      repairScriptCalls(
        pi,
        runtime,
        () => toolboxes.current(),
        (tool, verdict) => report(runtime, tool, verdict),
      ),
    );
    return scriptRepair.then(() => result);
  }

  pi.on("message_update", runtime.safely("repair", onChunk));
  pi.on("message_end", runtime.safely("repair", onMessage));
}

/**
 * @param {string} name
 * @param {Record<string, unknown>} args
 */
const newCall = (name, args) => /** @type {ToolCall} */ ({ type: "toolCall", id: "", name, arguments: args });
