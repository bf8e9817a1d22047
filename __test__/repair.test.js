// How repair sits in Pi: scope, storage, other extensions, MCP and codemode. The rules are played in replay.test.js.
import assert from "node:assert/strict";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { call } from "./support/model.js";
import { standInServer } from "./support/navigation.js";
import { piFor } from "./support/pi.js";
import { BUILT_IN_TOOLS, PACKAGE } from "./support/sandbox.js";
import { NO_TMUX, startTui } from "./support/tui.js";

const GATE = fileURLToPath(new URL("support/gate.js", import.meta.url));
const TAGS = {
  type: "object",
  properties: { paths: { type: "array", items: { type: "string" } }, limit: { type: "integer" } },
  required: ["paths"],
};
const LINKED_WRITE = call("write", { path: "[a.md](http://a.md)", content: "x" });
const leaked = (name, key, value) =>
  `<｜DSML｜invoke name="${name}">\n<｜DSML｜parameter name="${key}" string="true">${value}</｜DSML｜parameter>\n</｜DSML｜invoke>`;
const replayedCalls = ({ messages }) => messages.flatMap((message) => message.tool_calls ?? []);
const setModel = (pi, modelId) => pi.command("set_model", { provider: "opencode-go", modelId });

test("other models get the requests and effects of stock Pi, byte for byte", async (t) => {
  const replies = [
    {
      calls: [
        { id: "a", ...LINKED_WRITE.calls[0] },
        { id: "a", name: "Bash", arguments: "{command: 'ls'}" },
      ],
    },
    { text: leaked("bash", "command", "touch b") },
  ];
  const pis = await Promise.all([piFor(t), piFor(t, { extensions: [] })]);
  for (const [provider, modelId] of [
    ["deepseek", "deepseek-v4-pro"],
    ["gateway", "gpt-5.5"],
    ["opencode-go", "kimi-k3.1-pro"],
  ]) {
    const [ours, stock] = await Promise.all(
      pis.map(async (pi) => {
        await pi.reset();
        await pi.command("set_model", { provider, modelId });
        const { requests, files } = await pi.prompt(replies);
        const bodies = requests.map(({ prompt_cache_key: _, ...body }) => body);
        return JSON.stringify({ bodies, files }).replaceAll(pi.sandbox.root, "");
      }),
    );
    assert.equal(ours, stock);
  }
});

test("the models setting replaces the default scope", async (t) => {
  const env = { PI_DEEPSEEK_TOOLS_MODELS: " Gateway/deepseek/* , other/x" };
  const pi = await piFor(t, { env, model: "gateway/deepseek/deepseek-v4-pro" });
  assert.deepEqual((await pi.prompt([LINKED_WRITE])).files, { "a.md": "x" });
  await pi.reset();
  await setModel(pi, "deepseek-v4-pro");
  assert.equal((await pi.prompt([LINKED_WRITE])).files["a.md"], undefined);
});

test("a switch in the middle of a run takes effect at once, and earlier repairs stay", async (t) => {
  const pi = await piFor(t);
  const switchThen = (reply) => () => setModel(pi, "kimi-k3.1-pro").then(() => reply);
  const { files, requests } = await pi.prompt([switchThen(LINKED_WRITE), LINKED_WRITE]);
  assert.deepEqual(Object.keys(files), ["[a.md](http:/a.md)", "a.md"]);
  const paths = replayedCalls(requests.at(-1)).map((sent) => JSON.parse(sent.function.arguments).path);
  assert.deepEqual(paths, ["a.md", "[a.md](http://a.md)"]);
});

test("the repaired reply is what is replayed, in an unbroken prefix, across a reload", async (t) => {
  const pi = await piFor(t, { files: { "a.md": "x" } });
  const first = await pi.prompt([
    call("read_file", "{file_path: 'a.md'}"),
    { reasoning: leaked("bash", "command", "true") },
    { text: "Checking.\n\n<｜DSML｜tool_calls", ...call("ls", {}) },
  ]);
  await pi.reload();
  const second = await pi.prompt([LINKED_WRITE]);
  const requests = [...first.requests, ...second.requests];
  for (const [index, { messages }] of requests.slice(0, -1).entries()) {
    assert.deepEqual(requests[index + 1].messages.slice(0, messages.length), messages);
  }
  assert.deepEqual(
    replayedCalls(requests.at(-1)).map((sent) => `${sent.function.name} ${sent.function.arguments}`),
    ['read {"path":"a.md"}', 'bash {"command":"true"}', "ls {}", 'write {"path":"a.md","content":"x"}'],
  );
  const replies = requests.at(-1).messages.filter(({ role }) => role === "assistant");
  assert.deepEqual([replies[1].reasoning_content, replies[2].content], ["Calling the tool.", "Checking."]);
});

test("a refusal is that call's error, and the reply's other calls still run", async (t) => {
  const pi = await piFor(t, { files: { "a.md": "kept" } });
  const calls = [
    { name: "write", arguments: { path: "a.md", content: null } },
    ...call("bash", { command: "touch b" }).calls,
  ];
  const { results, files } = await pi.prompt([{ calls }]);
  assert.equal(results[0].text, 'Invalid arguments for tool "write": Not run: `content` is null. Send a string.');
  assert.deepEqual(files, { "a.md": "kept", b: "" });
});

test("every stored call has a name and an id of its own", async (t) => {
  const pi = await piFor(t);
  const withIds = (...ids) => ({ calls: ids.map((id) => ({ id, name: id ? "ls" : "", arguments: {} })) });
  await pi.prompt([withIds("a", "a", ""), call("bash", '{"command":"true"}{"command":":"}')]);
  await pi.reload();
  const { messages } = (await pi.prompt([withIds("a")])).requests.at(-1);
  const calls = replayedCalls({ messages });
  assert.equal(new Set(calls.map(({ id }) => id).filter(Boolean)).size, 6);
  assert.ok(calls.every((sent) => sent.function.name));
  assert.deepEqual(
    messages.flatMap((message) => message.tool_call_id ?? []),
    calls.map(({ id }) => id),
  );
});

test("a call that is not judged keeps the name it was sent with", async (t) => {
  const pi = await piFor(t);
  const { results } = await pi.prompt([{ ...call("Bash", { command: "true" }), finish: "length" }]);
  assert.deepEqual([results[0].tool, results[0].isError], ["Bash", true]);
});

test("the switches turn off recovery, or all repair", async (t) => {
  const replies = [{ calls: [...LINKED_WRITE.calls, { name: "Bash", arguments: { command: "touch b" } }] }];
  const written = async (env) => Object.keys((await (await piFor(t, { env })).prompt(replies)).files);
  assert.deepEqual(await written({ PI_DEEPSEEK_TOOLS_RECOVERY: "0" }), ["a.md"]);
  assert.deepEqual(await written({ PI_DEEPSEEK_TOOLS_REPAIR_ENABLED: "no" }), ["[a.md](http:/a.md)"]);
});

for (const [order, extensions] of [
  ["before", [GATE, PACKAGE]],
  ["after", [PACKAGE, GATE]],
]) {
  test(`a permission gate and tool overrides, loaded ${order} us, get the repaired call`, async (t) => {
    const pi = await piFor(t, { extensions, files: { "a.py": "if a:\n\tb()\n" } });
    const edit = { path: "a.py", edits: [{ oldText: "if a:\n  b()", newText: "if a:\n  c()" }] };
    const { results } = await pi.prompt([
      call("shell", { cmd: "echo hi", timeout_ms: 2000 }),
      { text: leaked("bash", "command", "rm a.py") },
      call("edit", edit),
    ]);
    assert.deepEqual(
      results.map(({ text }) => text),
      ['remote bash {"command":"echo hi","timeout":2}', "gate: rm a.py", `remote edit ${JSON.stringify(edit)}`],
    );
  });
}

test("an MCP server's tool is repaired", async (t) => {
  const server = standInServer(["tag"], { exposure: "direct", env: { INPUT_SCHEMA: JSON.stringify(TAGS) } });
  const pi = await piFor(t, { agentFiles: { "mcp.json": { mcpServers: { notes: server } } } });
  const { results } = await pi.prompt([call("tag", { paths: '["a","b"]', limit: " 7 " })]);
  assert.deepEqual(results, [
    { tool: "mcp__notes__tag", isError: false, text: 'ran tag {"paths":["a","b"],"limit":7}' },
  ]);
});

test("a codemode script's calls are repaired and refused too", async (t) => {
  const pi = await piFor(t, {
    settings: { defaultTools: [...BUILT_IN_TOOLS, "codemode"] },
    tools: [{ name: "tag", parameters: TAGS, exposure: "codemode" }],
    files: { "kept.md": "kept", "a.py": "if a:\n\tb()\n" },
  });
  const code = `
    await tools.write({ file_path: "[a.md](http://a.md)", content: "x" });
    await tools.edit({ path: "a.py", edits: [{ oldText: "if a:\\n  b()", newText: "if a:\\n  c()" }] });
    const refusal = await tools.write({ path: "kept.md", content: null }).catch((error) => error.message);
    return [await tools.tag({ paths: '["a","b"]' }), refusal].join("\\n");`;
  const { results, files } = await pi.prompt([call("codemode", { code })]);
  assert.match(results.at(-1).text, /\{"paths":\["a","b"\]\}\n.*`content` is null/);
  assert.deepEqual(files, { "a.md": "x", "a.py": "if a:\n\tc()\n", "kept.md": "kept" });
});

test("a script is asked about only before it has changed anything, so nothing runs twice", async (t) => {
  const pi = await piFor(t, {
    settings: { defaultTools: [...BUILT_IN_TOOLS, "codemode"] },
    files: { "a.log": "a", "b.log": "b" },
  });
  const code = `for (const path of ["a.log", "b.log"]) {
    await tools.write({ path, content: "" });
    await tools.bash({ command: "echo " + path + " >> emptied" });
  }`;
  const { results, files } = await pi.prompt([call("codemode", { code }), call("codemode", { code })]);
  assert.match(results[0].text, /send the same call again/);
  assert.deepEqual(files, { "a.log": "", "b.log": "", emptied: "a.log\nb.log\n" });
});

test("a fault in the core leaves that reply to Pi, with one notice, and the next is repaired", async (t) => {
  const extension = `import { loadNative } from ${JSON.stringify(`${PACKAGE}/js/native.js`)};
    export default (pi) => pi.on("input", ({ text: method }) => {
      const { prototype } = loadNative().Conversation;
      const real = prototype[method];
      prototype[method] = () => { prototype[method] = real; throw new Error("secret"); };
    });`;
  const pi = await piFor(t, { agentFiles: { "extensions/fault.js": extension } });
  const misnamed = call("read_file", { path: "a" });
  for (const method of ["setTools", "forget", "reply"]) {
    await pi.reset({ files: { a: "alpha" } });
    pi.notices.length = 0;
    const { results } = await pi.prompt([misnamed, misnamed], method);
    assert.equal(results.at(-1).text, "alpha", method);
    if (method !== "setTools") assert.equal(results[0].text, "Tool read_file not found", method);
    assert.match(
      pi.notices.join("\n"),
      /^pi-deepseek-tools: An internal error in \w+ left Pi to handle that step by itself\.$/,
    );
  }
});

test("a schema that cannot be compiled leaves the call to Pi, with one notice", async (t) => {
  const parameters = {
    type: "object",
    properties: { a: { $ref: "#/$defs/a" }, b: TAGS.properties.paths },
    $defs: { a: { $ref: "#/$defs/a" } },
  };
  const pi = await piFor(t, { tools: [{ name: "odd", parameters }] });
  const { results } = await pi.prompt([call("odd", { b: '["x"]' }), call("odd", {})]);
  const stock = await piFor(t, { extensions: [], tools: [{ name: "odd", parameters }] });
  assert.deepEqual(results[0], (await stock.prompt([call("odd", { b: '["x"]' })])).results[0]);
  assert.deepEqual(pi.notices, [
    "pi-deepseek-tools: Calls to odd go to the host as they are: they could not be checked.",
  ]);
});

test("the live TUI row shows the call that ran", { skip: NO_TMUX }, async (t) => {
  const tui = await startTui(t, { files: { "notes.md": "x" } });
  tui.send("Go on.", [
    call("read_file", { file_path: "[notes.md](http://notes.md)" }),
    // One burst: both calls are there before the first chunk has been handled.
    {
      text: "Both.",
      calls: [...call("Bash", "{command: 'echo ripe'}").calls, ...call("shell", { cmd: "echo sweet" }).calls],
    },
  ]);
  const screen = await tui.waitFor(/Done\./);
  assert.match(screen, /^ *read notes\.md/m);
  assert.match(screen, /^ *\$ echo ripe/m);
  assert.match(screen, /^ *\$ echo sweet/m);
  assert.doesNotMatch(screen, /read_file|http:|Bash|shell/);
});
