// Writes conversations as Pi saves them.

/** @import { Turn } from "./workloads.js" */

const cost = { input: 0.0002, output: 0.0003, cacheRead: 0.0001, cacheWrite: 0, total: 0.0006 };
const usage = { input: 412, output: 230, cacheRead: 48_000, cacheWrite: 0, totalTokens: 48_642, cost };
const MODEL = { api: "openai-completions", provider: "opencode-go", model: "deepseek-v4-pro", usage };
const timestamp = new Date(0).toISOString();

/** @param {Turn & { prompt?: string }} turn @param {number} number */
function messagesOf({ prompt, reasoning, text, calls = [], output = "Done.", failed = false }, number) {
  const made = calls.map(({ name, arguments: args }, index) => ({
    type: "toolCall",
    id: `saved_${number}_${index}`,
    name,
    arguments: typeof args === "string" ? {} : args,
    ...(typeof args === "string" && { argumentsError: `Not JSON.\n\nReceived arguments:\n${args}` }),
  }));
  const content = [reasoning && { type: "thinking", thinking: reasoning }, text && { type: "text", text }, ...made];
  const result = { role: "toolResult", content: [{ type: "text", text: output }], isError: failed };
  return [
    ...(prompt ? [{ role: "user", content: [{ type: "text", text: prompt }] }] : []),
    { role: "assistant", content: content.filter(Boolean), ...MODEL, stopReason: made.length > 0 ? "toolUse" : "stop" },
    ...made.map(({ id, name }) => ({ ...result, toolCallId: id, toolName: name })),
  ];
}

/** @param {(Turn & { prompt?: string })[]} turns @param {string} cwd @param {object[]} [tools] declared in the file */
export function savedConversation(turns, cwd, tools) {
  const messages = [
    ...(tools ? [{ role: "system", content: "", toolsAdded: tools }] : []),
    ...turns.flatMap((turn, number) => messagesOf(number === 0 ? { prompt: "Go on.", ...turn } : turn, number)),
  ];
  const id = (index) => (index < 0 ? null : index.toString(16).padStart(8, "0"));
  const entries = messages.map((message, index) => ({
    type: "message",
    id: id(index),
    parentId: id(index - 1),
    timestamp,
    message: { ...message, timestamp: 0 },
  }));
  const header = { type: "session", version: 3, id: crypto.randomUUID(), timestamp, cwd };
  return [header, ...entries].map((entry) => `${JSON.stringify(entry)}\n`).join("");
}
