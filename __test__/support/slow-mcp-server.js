// A stdio MCP server that takes a while to start: `slow-mcp-server.js DELAY_MS TOOL...`. Each tool echoes its call.
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";

const [delay, ...names] = process.argv.slice(2);
const inputSchema = JSON.parse(process.env.INPUT_SCHEMA ?? '{"type": "object", "properties": {}}');
const answers = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: "stand-in", version: "1" },
  }),
  "tools/list": () => ({ tools: names.map((name) => ({ name, inputSchema })) }),
  "tools/call": (params) => ({
    content: [{ type: "text", text: `ran ${params.name} ${JSON.stringify(params.arguments)}` }],
  }),
};

await sleep(Number(delay));
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result: answers[method]?.(params) ?? {} }));
}
