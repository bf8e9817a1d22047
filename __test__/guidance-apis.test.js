// Each of Pi's provider APIs has its own place for the system prompt. These tests read what goes over the wire.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { test } from "node:test";
import { zstdDecompressSync } from "node:zlib";
import { piFor } from "./support/pi.js";

const SYSTEM_PROMPT = {
  "openai-completions": (body) => body.messages[0].content,
  "openai-responses": (body) => body.input[0].content,
  "azure-openai-responses": (body) => body.input[0].content,
  "openai-codex-responses": (body) => body.input[0].content,
  "anthropic-messages": (body) => body.system.find((block) => block.cache_control).text,
  "mistral-conversations": (body) => body.messages[0].content,
  "bedrock-converse-stream": (body) => body.system[0].text,
  "google-generative-ai": (body) => body.systemInstruction.parts[0].text,
  "google-vertex": (body) => body.systemInstruction.parts[0].text,
  "google-interactions": (body) => body.system_instruction,
  "pi-messages": (body) => body.context.messages[0].content,
};

/** The Codex API reads an account from its key. */
const apiKey = `a.${btoa(JSON.stringify({ "https://api.openai.com/auth": { chatgpt_account_id: "test" } }))}.b`;

test("the guidance ends the system prompt, once, in every API", async (t) => {
  const bodies = [];
  const server = createServer(async (request, response) => {
    const bytes = await buffer(request);
    bodies.push(String(request.headers["content-encoding"] === "zstd" ? zstdDecompressSync(bytes) : bytes));
    response.writeHead(400).end("{}");
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  t.after(() => server.close().closeAllConnections());

  const models = Object.keys(SYSTEM_PROMPT).map((api) => ({ id: api, api }));
  const provider = { baseUrl: `http://127.0.0.1:${server.address().port}/v1`, apiKey, authHeader: true, models };
  const pi = await piFor(t, {
    model: "wire/openai-completions",
    env: { PI_DEEPSEEK_TOOLS_MODELS: "wire/*", AWS_BEDROCK_FORCE_HTTP1: "1", AWS_EC2_METADATA_DISABLED: "true" },
    settings: { transport: "sse", retry: { enabled: false } },
    agentFiles: { "models.json": { providers: { wire: provider } } },
  });
  for (const [api, systemPrompt] of Object.entries(SYSTEM_PROMPT)) {
    await t.test(api, async (t) => {
      await pi.reset();
      await pi.command("set_model", { provider: "wire", modelId: api });
      bodies.length = 0;
      const { messages } = await pi.prompt([]);
      if (messages.at(-1).errorMessage.startsWith("No API provider registered")) return t.skip("not in this Pi");
      await pi.prompt([]);
      assert.equal(bodies.length, 2, messages.at(-1).errorMessage);
      for (const body of bodies) {
        assert.match(systemPrompt(JSON.parse(body)), /<\/tool_selection>$/);
        assert.equal(body.split("<tool_selection>").length, 2);
        assert.match(body, /running inside pi|operating inside pi/);
      }
    });
  }
  assert.deepEqual(pi.notices, []);
});
