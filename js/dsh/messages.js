// DSH's messages, as the core hears them, and ours, as DSH stores them.

/**
 * @import { ContentBlock, Message, MessageId, ToolResultBlock, UserMessage } from "@deepseek-ai/dsh-llm"
 * @import { SentBlock } from "../boundary.js"
 * @import { CallResult, Conversation, GuardStep } from "../types/native.js"
 */

const PLUGIN = "pi-deepseek-tools";
const OWN_KIND = `plugin:${PLUGIN}`;

/**
 * A session of format 4 (0.1.7) that holds the shared kind `plugin` cannot be opened, and an earlier one that holds
 * any other cannot be migrated.
 * @param {GuardStep} step
 * @param {{ version: number }} header the session's
 */
export function messageOf({ text, rule }, { version }) {
  const producer = version < 4 ? { kind: "plugin", plugin: PLUGIN } : { kind: OWN_KIND };
  const source = /** @type {object} */ ({ ...producer, form: "notice", summary: rule });
  const id = /** @type {MessageId} */ (crypto.randomUUID());
  return /** @type {UserMessage} */ ({ id, role: "user", content: [{ type: "text", text }], source });
}

/** @param {readonly ContentBlock[]} blocks */
export const textOf = (blocks) => blocks.flatMap((block) => (block.type === "text" ? block.text : [])).join("\n");

/** @param {{ provider: string, model: string }} route */
export const routeOf = ({ provider, model }) => `${provider}/${model}`;

/** @param {ContentBlock} block @returns {SentBlock} */
export function sentBlock(block) {
  if (block.type === "tool-call") return ["call", block.id, block.name, block.arguments];
  return block.type === "text" || block.type === "reasoning" ? [block.type, block.text] : ["text", ""];
}

/**
 * @param {string} id
 * @param {{ content: readonly ContentBlock[], isError?: boolean }} result
 * @param {boolean} ran
 * @returns {CallResult}
 */
export function callResult(id, { content, isError = false }, ran) {
  const others = content.filter(({ type }) => type !== "text");
  return { id, text: textOf(content), attachments: JSON.stringify(others), failed: isError, ran };
}

/** A message that is neither a reply nor a result. @param {Conversation} conversation @param {Message} message */
export function hearInput(conversation, { source, content }) {
  const { kind, form, plugin } = /** @type {{ kind: string, form?: string, plugin?: string }} */ (source);
  // A subagent's user is the agent that relays to it.
  if (kind === "user" || form === "relay") conversation.prompt(textOf(content));
  else if (kind !== OWN_KIND && plugin !== PLUGIN) conversation.instructions(textOf(content));
}

/** @param {Conversation} conversation @param {Message} message */
export function recall(conversation, message) {
  const { source, content } = message;
  if (source.kind === "model") return conversation.recallReply(routeOf(source), content.map(sentBlock), []);
  if (source.kind !== "tool") return hearInput(conversation, message);
  // From 0.1.7 the message is the result, and no longer wraps it.
  const result = /** @type {ToolResultBlock} */ (content[0]?.type === "tool-result" ? content[0] : message);
  // DSH does not store whether a call that failed was blocked, so it counts as such.
  conversation.recallResult(callResult(source.callId, result, !result.isError));
}
