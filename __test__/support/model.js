// A scripted model on loopback that speaks OpenAI's streaming chat protocol.
import { once } from "node:events";
import { createServer } from "node:http";

/** Splits text into stream-sized pieces without cutting a surrogate pair. */
const pieces = (text) => text?.match(new RegExp(`[^]{1,${text.length > 4096 ? 65536 : 24}}`, "gu")) ?? [];

let callCount = 0;
function* deltas({ reasoning, text, calls = [] }) {
  for (const piece of pieces(reasoning)) yield { reasoning_content: piece };
  for (const piece of pieces(text)) yield { content: piece };
  for (const [position, call] of calls.entries()) {
    const index = call.index ?? position;
    const id = call.id ?? `call_${++callCount}`;
    yield { tool_calls: [{ index, id, type: "function", function: { name: call.name, arguments: "" } }] };
    const raw = typeof call.arguments === "string" ? call.arguments : JSON.stringify(call.arguments);
    for (const piece of pieces(raw)) yield { tool_calls: [{ index, function: { arguments: piece } }] };
  }
}

async function stream(response, reply) {
  if (reply.status) return response.writeHead(reply.status).end(JSON.stringify({ error: { message: "scripted" } }));
  const send = (delta, finish_reason = null, usage = undefined) =>
    response.write(`data: ${JSON.stringify({ id: "r", choices: [{ index: 0, delta, finish_reason }], usage })}\n\n`);
  response.writeHead(200, { "content-type": "text/event-stream" });
  send({ role: "assistant" });
  for await (const delta of reply.deltas ?? deltas(reply)) {
    if (response.destroyed) return;
    send(delta);
  }
  if (reply.error) return response.end(`data: ${JSON.stringify({ error: { message: reply.error } })}\n\n`);
  send({}, reply.finish ?? (reply.calls?.length ? "tool_calls" : "stop"), reply.usage);
  response.end("data: [DONE]\n\n");
}

/**
 * Answers each request with the next reply of `script`, then with "Done.".
 *
 * A reply is `{ reasoning, text, calls, finish, usage, error }`, `{ deltas }` (any iterable of raw deltas), `{ status }`, or a
 * function of the request that gives one. A string in a call's `arguments` is streamed as it stands.
 */
export async function startModel() {
  const server = createServer(async (request, response) => {
    const body = JSON.parse(Buffer.concat(await Array.fromAsync(request)).toString());
    model.requests.push(body);
    const reply = model.script.shift() ?? { text: "Done." };
    await stream(response, typeof reply === "function" ? await reply(body) : reply);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const model = {
    baseUrl: `http://127.0.0.1:${server.address().port}/v1`,
    script: [],
    requests: [],
    play(replies) {
      model.script = [...replies];
      model.requests = [];
    },
    stop: () => server.close().closeAllConnections(),
  };
  return model;
}

/** A reply that makes one call. */
export const call = (name, args) => ({ calls: [{ name, arguments: args }] });
