// Connects strict mode to Pi. Its state is read from the current branch, so it follows the conversation anywhere.

/**
 * @import { ExtensionAPI, ExtensionContext, SessionEntry, ToolCallEvent } from "@earendil-works/pi-coding-agent"
 * @import { StrictMode } from "../types/native.js"
 */

/** @param {StrictMode} strict @param {SessionEntry} entry */
function addEntry(strict, entry) {
  if (entry.type !== "message") return;
  const { message } = entry;
  if (message.role === "assistant") {
    strict.startReply();
    for (const block of message.content) {
      if (block.type === "toolCall") strict.addCall(block.id, block.name, Object(block.arguments));
    }
  } else if (message.role === "toolResult") {
    for (const call of message.nestedCalls?.calls ?? []) strict.addCall(call.id, call.name, Object(call.arguments));
    for (const block of message.isError ? message.content : []) {
      if (block.type === "text") strict.addError(message.toolCallId, block.text);
    }
  }
}

/**
 * @param {ExtensionAPI} pi
 * @param {import("./runtime.js").Runtime} runtime
 * @param {import("./navigation.js").Tools} tools
 */
export function blockMisses(pi, runtime, tools) {
  let strict = new runtime.native.StrictMode();
  /** @type {string | null} */
  let lastRead = null;
  let replyIsCovered = false;

  /**
   * Reads the entries added since last time, or all of them on another branch.
   * @param {ExtensionContext["sessionManager"]} session
   */
  function catchUp(session) {
    const unread = [];
    let entry = session.getLeafEntry();
    for (; entry && entry.id !== lastRead; entry = session.getEntry(entry.parentId ?? "")) unread.push(entry);
    if (!entry) strict = new runtime.native.StrictMode();
    for (const next of unread.reverse()) addEntry(strict, next);
    lastRead = session.getLeafId();
  }

  pi.on("message_end", ({ message }) => {
    if (message.role === "assistant") replyIsCovered = runtime.covers(message.provider, message.model);
  });

  /** @param {ToolCallEvent} event @param {ExtensionContext} ctx */
  async function judge({ toolName, input }, ctx) {
    await tools.connecting(ctx);
    catchUp(ctx.sessionManager);
    const block = strict.judge(tools.current().toolset, ctx.cwd, toolName, input);
    if (!block) return;
    runtime.record({ kind: "blocked", tool: toolName, rules: [block.rule] });
    return { block: true, reason: block.reason };
  }

  pi.on(
    "tool_call",
    runtime.safely("strict mode", (event, ctx) =>
      replyIsCovered && !event.parentToolCallId ? judge(event, ctx) : undefined,
    ),
  );
}
