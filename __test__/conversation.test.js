// What the conversation remembers follows Pi's current branch, and requests carry no pattern that DeepSeek rejects.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { call } from "./support/model.js";
import { piFor, startPi } from "./support/pi.js";
import { createSandbox } from "./support/sandbox.js";

const leak = (file) => ({
  text: `On it.\n\n<｜DSML｜invoke name="bash">\n<｜DSML｜parameter name="command" string="true">touch ${file}</｜DSML｜parameter>\n</｜DSML｜invoke>`,
});
const runs = async (pi, file, message) => file in (await pi.prompt([leak(file)], message)).files;

test("a route that has shown to leak is known after a reload and a resume, and not on a fork from before", async (t) => {
  const sandbox = await createSandbox();
  t.after(sandbox.remove);
  const first = await startPi({ sandbox, persist: true });
  try {
    await first.prompt([], "Hello.");
    assert.ok("a" in (await first.prompt([leak("a"), leak("a")], "Second.")).files);
    await first.reload();
    assert.ok(await runs(first, "b"));
  } finally {
    await first.stop();
  }

  const resumed = await startPi({ sandbox, persist: true, args: ["--continue"] });
  try {
    assert.ok(await runs(resumed, "c"));
    const { messages } = await resumed.command("get_fork_messages");
    await resumed.command("fork", { entryId: messages.find(({ text }) => text === "Second.").entryId });
    assert.ok(!(await runs(resumed, "d")));
  } finally {
    await resumed.stop();
  }
});

test("going back in the tree forgets that markup was the subject", async (t) => {
  const back = `export default (pi) => pi.registerCommand("back", {
    handler: (_args, ctx) => ctx.navigateTree(ctx.sessionManager.getBranch().find((entry) => entry.message?.role === "assistant").id),
  });`;
  const sandbox = await createSandbox({ agentFiles: { "extensions/back.js": back } });
  const pi = await piFor(t, { sandbox });
  t.after(sandbox.remove);
  await pi.prompt([leak("a"), leak("a")]);
  await pi.prompt([], "/back");
  await pi.prompt([leak("b"), leak("b")]);
  assert.ok(!(await runs(pi, "c", "What is DSML?")));
  await pi.prompt([], "/back");
  await pi.prompt([leak("d"), leak("d")]);
  assert.ok(await runs(pi, "e"));
});

test("what was shown to a model out of scope, or by the user's own command, counts", async (t) => {
  const pi = await piFor(t, { files: { "notes.md": "About DSML.\n" } });
  const setModel = (modelId) => pi.command("set_model", { provider: "opencode-go", modelId });
  for (const show of [
    () =>
      setModel("kimi-k3.1-pro")
        .then(() => pi.prompt([call("read", { path: "notes.md" })]))
        .then(() => setModel("deepseek-v4-pro")),
    () => pi.command("bash", { command: "cat notes.md" }),
  ]) {
    await pi.reset({ files: { "notes.md": "About DSML.\n" } });
    await pi.prompt([leak("a"), leak("a")]);
    assert.ok(await runs(pi, "b"));
    await show();
    assert.ok(!(await runs(pi, "c")));
  }
});

test("a stored conversation that Pi opens is followed, whatever its entries lack", async (t) => {
  const sandbox = await createSandbox({ files: { "a.md": "alpha" } });
  const usage = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0, totalTokens: 0, cost: { total: 0 } };
  const reply = { role: "assistant", provider: "opencode-go", model: "deepseek-v4-pro", stopReason: "stop", usage };
  const entries = [
    ...[
      { role: "user", content: null },
      { ...reply, content: null },
      { role: "user", content: "About DSML." },
      { ...reply, content: [{ type: "toolCall", id: "1", name: "ls" }] },
      { role: "toolResult", toolCallId: "1", toolName: "ls" },
      { role: "bashExecution", command: "true" },
    ].map((message) => ({ type: "message", message })),
    { type: "custom_message", customType: "other" },
    { type: "branch_summary", fromId: "0" },
    { type: "custom", customType: "pi-deepseek-tools" },
  ].map((entry, at) => ({ ...entry, id: `e${at}`, parentId: at ? `e${at - 1}` : null }));
  const file = join(sandbox.root, "stored.jsonl");
  const lines = [{ type: "session", version: 3, id: "s", cwd: sandbox.cwd }, ...entries];
  writeFileSync(file, lines.map((line) => `${JSON.stringify({ timestamp: "2026-01-01", ...line })}\n`).join(""));
  const pi = await piFor(t, { sandbox, persist: true, args: ["--session", file] });
  t.after(sandbox.remove);
  const { results } = await pi.prompt([call("read_file", { path: "a.md" })]);
  assert.deepEqual([results[0].text, pi.notices], ["alpha", []]);
});

const properties = { name: { type: "string", pattern: "^[^:\\0]+$" }, tag: { type: "string", pattern: "^[a-z]+$" } };
const tools = [{ name: "label", parameters: { type: "object", properties, required: ["name", "tag"] } }];
const declared = (request) =>
  request.tools.find((tool) => tool.function.name === "label").function.parameters.properties;

test("a pattern that would fail every request is left out of each, and still validates", async (t) => {
  const pi = await piFor(t, { tools });
  const { requests, results } = await pi.prompt([
    call("label", { name: "a:b", tag: "x" }),
    call("label", { name: "a", tag: "x" }),
  ]);
  assert.deepEqual(declared(requests[0]), { name: { type: "string" }, tag: properties.tag });
  assert.equal(JSON.stringify(requests[2].tools), JSON.stringify(requests[0].tools));
  assert.deepEqual(
    results.map(({ isError }) => isError),
    [true, false],
  );
});

test("it stays for another model, and when that guard is off", async (t) => {
  for (const options of [
    { model: "gateway/gpt-5.5" },
    { env: { PI_DEEPSEEK_TOOLS_DISABLED_RULES: "unusable-pattern" } },
  ]) {
    const { requests } = await (await piFor(t, { tools, ...options })).prompt([]);
    assert.equal(declared(requests[0]).name.pattern, properties.name.pattern);
  }
});
