import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { call } from "./support/model.js";
import { guidanceIn, standInServer } from "./support/navigation.js";
import { piFor } from "./support/pi.js";
import { createSandbox, PACKAGE, writeFiles } from "./support/sandbox.js";

const LIST = call("ls", {});
const NAVIGATION = ["find_symbol", "get_symbols_overview"];

async function sandboxFor(t, options) {
  const sandbox = await createSandbox(options);
  t.after(sandbox.remove);
  return sandbox;
}

test("the guidance fits the tools, and each request extends the one before", async (t) => {
  const pi = await piFor(t);
  const requests = [...(await pi.prompt([LIST, LIST])).requests, ...(await pi.prompt([LIST])).requests];
  await pi.reload();
  requests.push(...(await pi.prompt([LIST])).requests);
  assert.equal(requests.length, 7);
  assert.match(guidanceIn(requests[0]), /`grep` to search text.*`bash` only for real commands/s);
  for (const [index, { messages }] of requests.slice(1).entries()) {
    const before = requests[index].messages;
    assert.equal(JSON.stringify(messages.slice(0, before.length)), JSON.stringify(before));
  }
  assert.equal(JSON.stringify(requests.at(-1)).split("<tool_selection>").length, 2);
  assert.doesNotMatch(JSON.stringify(await pi.command("get_messages")), /tool_selection/);

  const guidanceWith = async (active, tools) => {
    await pi.reset({ active, tools });
    return guidanceIn((await pi.prompt([])).requests[0]);
  };
  const defaults = await guidanceWith(["read", "bash", "edit", "write"]);
  assert.match(defaults, /It is also the way to list folders, search text and find files/);
  assert.doesNotMatch(defaults, /serena|grep/i);
  assert.equal(await guidanceWith(["weather"], [{ name: "weather", parameters: { type: "object" } }]), undefined);
  assert.deepEqual(pi.notices, []);
});

test("with guidance off, or another model, requests are those of stock Pi", async (t) => {
  const sandbox = await sandboxFor(t);
  const firstRequests = async (models) => {
    const pi = await piFor(t, { sandbox });
    const requests = [];
    for (const [provider, modelId] of models) {
      await pi.reset();
      await pi.command("set_model", { provider, modelId });
      requests.push(JSON.stringify((await pi.prompt([])).requests[0]));
    }
    await pi.stop();
    return requests;
  };
  const models = [
    ["opencode-go", "deepseek-v4-pro"],
    ["opencode-go", "kimi-k3.1-pro"],
    ["deepseek", "deepseek-v4-pro"],
  ];
  const [guided, ...others] = await firstRequests(models);
  sandbox.env.PI_DEEPSEEK_TOOLS_SELECTION_GUIDANCE = "off";
  const [off] = await firstRequests(models.slice(0, 1));
  sandbox.writeSettings({ extensions: [join(PACKAGE, "__test__/support/echo-tools.js")] });
  const stock = await firstRequests(models);
  assert.deepEqual([off, ...others], stock);
  assert.notEqual(guided, off);
  assert.equal(guided.replace(/\\n\\n<tool_selection>.*<\/tool_selection>/, ""), off);
});

test("a model switch takes effect within a run", async (t) => {
  const pi = await piFor(t);
  const switchTo = (modelId) => () => pi.command("set_model", { provider: "opencode-go", modelId }).then(() => LIST);
  const { requests } = await pi.prompt([switchTo("kimi-k3.1-pro"), switchTo("deepseek-v4-flash")]);
  assert.deepEqual(
    requests.map((request) => [request.model, JSON.stringify(request).includes("tool_selection")]),
    [
      ["deepseek-v4-pro", true],
      ["kimi-k3.1-pro", false],
      ["deepseek-v4-flash", true],
    ],
  );
});

test("behind a virtual model, the routed model decides", async (t) => {
  const sandbox = await sandboxFor(t);
  writeFiles(sandbox.agentDir, {
    "extensions/router.js": `export default (pi) => {
      const ids = ["deepseek-v4.1-flash", "kimi-k3.1-pro"];
      const route = (_request, ctx) => ({ model: ctx.modelRegistry.find("opencode-go", ids.shift()), thinkingLevel: "off" });
      pi.registerVirtualModel({ provider: "opencode-go", id: "auto", name: "Auto", route });
    };`,
  });
  const pi = await piFor(t, { sandbox, model: "opencode-go/auto" });
  const { requests } = await pi.prompt([LIST]);
  assert.deepEqual(requests.map(guidanceIn).map(Boolean), [true, false]);
});

for (const order of ["before", "after"]) {
  test(`the guidance survives an extension, loaded ${order} ours, that replaces the system prompt`, async (t) => {
    const replacer = `export default (pi) => pi.on("before_agent_start", () => ({ systemPrompt: "Be a pirate." }));`;
    const pi = await piFor(t, {
      extensions: order === "before" ? ["./replacer.js", PACKAGE] : [PACKAGE, "./replacer.js"],
      agentFiles: { "replacer.js": replacer },
    });
    const [request] = (await pi.prompt([])).requests;
    assert.equal(request.messages[0].content, `Be a pirate.\n\n${guidanceIn(request)}`);
  });
}

for (const { title, name, tools, exposure, settings, expected } of [
  { title: "direct", name: "serena", exposure: "direct", expected: /Call `mcp__serena__get_symbols_overview`/ },
  { title: "codemode, any name", name: "code-nav", expected: /script: `tools.mcp__code_nav__get_symbols_overview`/ },
  { title: "REPL", name: "serena", tools: ["serena_repl"], expected: /`tools.mcp__serena__serena_repl`.*s\.lsp\./ },
  { title: "deferred", name: "serena", exposure: "deferred", expected: /`tool_search`, then call `mcp__serena__get/ },
  {
    title: "direct, with only codemode declared",
    name: "serena",
    exposure: "direct",
    settings: { defaultTools: ["+codemode"], codemode: { mode: "only" } },
    expected: /script: `tools.mcp__serena__get_symbols_overview`/,
  },
  { title: "memory tools only", name: "serena", tools: ["read_memory"], expected: /^(?!.*serena)/is },
]) {
  test(`Serena through Pi's MCP is right from the first prompt: ${title}`, async (t) => {
    const mcpServers = { [name]: standInServer(tools ?? NAVIGATION, { delay: 1000, exposure }) };
    const pi = await piFor(t, { settings, agentFiles: { "mcp.json": { mcpServers } } });
    const first = guidanceIn((await pi.prompt([])).requests[0]);
    assert.match(first, expected);
    assert.equal(guidanceIn((await pi.prompt([])).requests[0]), first);
    await pi.reload();
    assert.equal(guidanceIn((await pi.prompt([])).requests[0]), first);
  });
}

test("a server that never connects does not hold the conversation", async (t) => {
  const mcpServers = { docs: standInServer(NAVIGATION, { delay: 600_000, timeout: 600 }) };
  const pi = await piFor(t, { agentFiles: { "mcp.json": { mcpServers } } });
  assert.doesNotMatch(guidanceIn((await pi.prompt([])).requests[0]), /serena/i);
});
