// Mounts the installed plugin so that it meets 0.1.7's services and events, not this version's.
import { join } from "node:path";

export const inject = ["settings"];

/** The prompt is a message, and a result has a role of its own. */
function laterRequest({ system, messages, ...request }) {
  const prompt = { id: "system", role: "system", content: [{ type: "text", text: system }] };
  const later = messages.map((message) => {
    if (message.source.kind !== "tool") return message;
    const { toolCallId, content, isError } = message.content[0];
    return { ...message, role: "tool", toolCallId, content, isError };
  });
  return { ...request, messages: [{ ...prompt, source: { kind: "system-prompt" } }, ...later] };
}

function isJsonObject(text) {
  try {
    return JSON.parse(text).constructor === Object;
  } catch {
    return false;
  }
}

/** DeepSeek's adapter ends every block, then fails the reply if a call is no JSON object. It signs its reasoning. */
async function* laterStream(stream) {
  const blocks = [];
  for await (const chunk of stream) {
    if (chunk.type === "block-end") blocks.push(chunk.block);
    if (chunk.type !== "finish" || !["stop", "tool-calls"].includes(chunk.reason.kind)) {
      yield chunk;
    } else if (blocks.some((block) => block.type === "tool-call" && !isJsonObject(block.arguments))) {
      const failure = { code: "MALFORMED_RESPONSE", message: "DeepSeek Messages stream: tool input is invalid JSON" };
      yield { type: "finish", reason: { kind: "error", failure } };
    } else {
      const signed = blocks.map(({ type }) => (type === "reasoning" ? { type, signature: "signed" } : { type }));
      yield { ...chunk, replayState: { response: { kind: "deepseek-messages" }, blocks: signed } };
    }
  }
}

export async function apply(ctx, { installed, config } = {}) {
  if (!installed) return;
  const { settings, on } = ctx;
  const later = ctx.isolate("settings").extend({
    on(event, listener, ...options) {
      const hearLater = (request, next) => listener(laterRequest(request), () => laterStream(next()));
      return on(event, event === "llm/stream" ? hearLater : listener, ...options);
    },
  });
  later.provide("settings", { describe: () => settings.describe().map(({ ns, value }) => ({ ns, value })) });
  await later.plugin((await import(join(installed, "index.js"))).default, config);
}
