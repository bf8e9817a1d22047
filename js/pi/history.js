// Pi's messages and stored entries as the core's events.

/**
 * @import { AssistantMessage, Message, TextContent, ToolResultMessage } from "@earendil-works/pi-ai"
 * @import { ExtensionContext, SessionEntry } from "@earendil-works/pi-coding-agent"
 * @import { CallResult, Conversation } from "../types/native.js"
 * @import { SentBlock } from "../boundary.js"
 */

/** The type of our entries, and the start of that of our messages. */
const OURS = "pi-deepseek-tools";

/**
 * Pi does not validate what it has stored or what an extension gives it, and takes text or nothing for a list.
 * @template Block
 * @param {Block[] | string | null | undefined} content
 * @returns {(Block | TextContent)[]}
 */
export const blocksOf = (content) =>
  typeof content === "string" ? [{ type: "text", text: content }] : (content ?? []);

/** @param {Message["content"] | undefined} content */
export function textOf(content) {
  let text = "";
  for (const block of blocksOf(/** @type {TextContent[]} */ (content))) if (block.type === "text") text += block.text;
  return text;
}

/** @param {AssistantMessage} reply */
export const routeOf = ({ provider, model }) => `${provider}/${model}`;

/** @param {ToolResultMessage} result @returns {CallResult} */
export function describeResult({ toolCallId, content, isError, durationMs, nestedCalls }) {
  const images = blocksOf(content).filter((block) => block.type === "image");
  return {
    id: toolCallId ?? "",
    text: textOf(content),
    attachments: images.map(({ data }) => data).join(),
    failed: Boolean(isError),
    ran: !isError || durationMs !== undefined,
    nested: nestedCalls?.calls?.map(({ name, arguments: args = {} }) => ({ name, arguments: args })),
  };
}

/** @param {Conversation} core @param {{ customType: string, content: Message["content"] }} message */
export function hearCustom(core, { customType, content }) {
  if (!customType?.startsWith(OURS)) core.aside(textOf(content));
}

/** @param {Conversation} core @param {SessionEntry} entry */
export function recall(core, entry) {
  if (entry.type === "custom" && entry.customType === OURS) core.recallRecord(JSON.stringify(entry.data ?? null));
  else if (entry.type === "custom_message") hearCustom(core, entry);
  else if (entry.type === "compaction" || entry.type === "branch_summary") core.instructions(textOf(entry.summary));
  if (entry.type !== "message") return;
  const { message } = entry;
  if (message.role === "user") core.prompt(textOf(message.content));
  else if (message.role === "toolResult") core.recallResult(describeResult(message));
  else if (message.role === "custom") hearCustom(core, message);
  else if (message.role === "bashExecution" && !message.excludeFromContext) core.aside(textOf(message.output));
  else if (message.role === "assistant") {
    const calls = blocksOf(message.content).filter((block) => block.type === "toolCall");
    /** @type {SentBlock[]} */
    const blocks = calls.map(({ id, name, arguments: args }) => ["call", id ?? "", name ?? "", args]);
    const refused = calls.flatMap(({ id, argumentsError }) => (argumentsError ? (id ?? "") : []));
    core.recallReply(routeOf(message), blocks, refused);
  }
}

/**
 * Between runs Pi stores entries that no hook announces, such as the output of the user's own commands.
 * @param {Conversation} core
 * @param {ExtensionContext["sessionManager"]} session
 */
export function recallSinceLastRun(core, session) {
  for (let entry = session.getLeafEntry(); entry; entry = session.getEntry(entry.parentId ?? "")) {
    if (entry.type === "message" && entry.message.role !== "bashExecution" && entry.message.role !== "system") return;
    if (entry.type !== "custom") recall(core, entry);
  }
}
