// Keeps a conversation in step with the messages of its session's requests.
import { textOf } from "./results.js";

/**
 * @import { Session, Sessions } from "./sessions.js"
 * @import { CallResult, Omission } from "../types/native.js"
 * @typedef {import("@opencode/ai").Message} Message
 */

/** The key of our messages' metadata. */
export const OMISSION = "pi-deepseek-tools.omission";

/** OpenCode stores nothing of ours beside a reply, so a route's leaks are kept by session. @param {string} sessionID */
export const leaksKey = (sessionID) => `leaks/${sessionID}/`;

/**
 * @param {Sessions} sessions
 * @param {string} sessionID
 * @param {Session} session
 * @param {Message[]} messages
 */
export async function catchUp(sessions, sessionID, session, messages) {
  const { conversation, route, lastMessageID } = session;
  const last = lastMessageID ? messages.findLastIndex(({ id }) => id === lastMessageID) : -1;
  // After a restart, a compaction or a revert.
  if (last < 0) await startOver(sessions, sessionID, session);
  // No reply and no call has been heard, as after a provider's error, so a question still awaits its answer.
  else if (session.reply === "awaited") conversation.reply([], { route, ending: "aborted", hasPendingMessage: false });
  const wasHeard = last >= 0 && session.reply !== "left";

  // Results have no id, and those after the last message have been heard with it.
  const first = messages.findIndex(({ role }, index) => index > last && role !== "tool");
  const fresh = first < 0 ? [] : messages.slice(first);
  const results = fresh.flatMap(({ content }) => content.flatMap(resultOf));
  const heldBack = new Set(results.filter(({ ran }) => !ran).map(({ id }) => id));
  for (const { role, content } of fresh) {
    if (role === "user") conversation.prompt(textOf(content));
    if (role === "system") conversation.instructions(textOf(content));
    if (role === "assistant" && !wasHeard) {
      const calls = content.flatMap(callBlock);
      conversation.recallReply(
        route,
        calls,
        calls.map(([, id]) => id).filter((id) => heldBack.has(id)),
      );
    }
    for (const result of content.flatMap(resultOf)) {
      // The conversation ignores a result that a hook has given it already.
      if (wasHeard) conversation.result(result);
      else conversation.recallResult(result);
    }
  }
  session.lastMessageID = messages.findLast(({ id }) => id)?.id;
}

/** @param {Sessions} sessions @param {string} sessionID @param {Session} session */
async function startOver({ ctx }, sessionID, { conversation, omissions }) {
  conversation.forget();
  for (const message of await ctx.session.context({ sessionID })) {
    const omission = message.type === "synthetic" && message.metadata?.[OMISSION];
    if (omission) omissions.set(message.id, /** @type {Omission} */ (Object(omission)));
  }
  for (const { value } of (await ctx.storage.scan({ prefix: leaksKey(sessionID) })).entries) {
    const { route, dialect } = Object(value);
    conversation.recallLeak(route, dialect);
  }
}

/** @param {Message["content"][number]} part @returns {import("../boundary.js").SentBlock[]} */
const callBlock = (part) => (part.type === "tool-call" ? [["call", part.id, part.name, part.input]] : []);

/** @param {Message["content"][number]} part @returns {CallResult[]} */
function resultOf(part) {
  if (part.type !== "tool-result") return [];
  const { type, value } = part.result;
  if (type !== "error") {
    const text = type === "json" ? JSON.stringify(value) : textOf(Object(part.result).value);
    return [{ id: part.id, text, failed: false, ran: true }];
  }
  const { error } = Object(value);
  return [{ id: part.id, text: String(error?.message), failed: true, ran: error?.type === "tool.execution" }];
}

/**
 * The messages without the dead replies and runaway text that had streamed before they could be told from others.
 * @param {Message[]} messages
 * @param {Session["omissions"]} omissions
 */
export function withOmissions(messages, omissions) {
  return messages.flatMap((message, index) => {
    if (omissions.get(message.id ?? "")?.isSilent) return [];
    const kept = message.role === "assistant" && omissions.get(messages[index + 1]?.id ?? "");
    if (!kept || kept.text === undefined) return message;
    const content = message.content.flatMap((part) => {
      if (part.type !== "text" && part.type !== "reasoning") return part;
      const text = part.text.slice(0, kept[part.type]);
      return text ? { ...part, text } : [];
    });
    return content.length > 0 ? { ...message, content } : [];
  });
}
