import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { createToolbox } from "pi-deepseek-tools/core";
import { PACKAGE } from "./support/sandbox.js";

const text = { type: "string" };
const parameters = { type: "object", properties: { path: text, content: text }, required: ["path", "content"] };
const toolbox = createToolbox([{ name: "write", parameters }]);

test("the examples in the docs run", () => {
  const examples = [...readFileSync(`${PACKAGE}/docs/library.md`, "utf8").matchAll(/```js\n(.*?)```/gs)];
  assert.equal(examples.length, 2);
  for (const [, input] of examples) execFileSync(process.execPath, ["--input-type=module"], { cwd: PACKAGE, input });
});

test("a clean call comes back as the same object", () => {
  const call = { name: "write", arguments: { path: "a", content: "b" } };
  assert.equal(toolbox.repairCall(call).calls[0], call);
});

test("a repair leaves its input alone, and keeps long and ill-formed strings exactly", () => {
  const content = `${"é".repeat(5000)}\ud83d`;
  const call = Object.freeze({ name: "write_file", arguments: Object.freeze({ file_path: "\udc00", content }) });
  assert.deepEqual(toolbox.repairCall(call).calls, [{ name: "write", arguments: { content, path: "\udc00" } }]);
});

test("residue is found at the end of a long value, and a swallowed field anywhere in it", () => {
  const long = "x".repeat(100_000);
  const repaired = (args) => toolbox.repairCall({ name: "write", arguments: args }).calls[0].arguments;
  assert.deepEqual(repaired({ path: "a", content: `${long}</｜DSML｜parameter` }), { path: "a", content: long });
  const swallowing = `${long}\n<｜DSML｜parameter name="content" string="true">${long}`;
  assert.deepEqual(repaired({ path: swallowing }), { path: long, content: long });
});

test("cyclic arguments are refused, and a cyclic schema is unjudged", () => {
  const cycle = {};
  cycle.self = cycle;
  assert.deepEqual(toolbox.repairCall({ name: "write", arguments: cycle }).rules, ["over-limit"]);
  const odd = createToolbox([{ name: "t", parameters: cycle }]);
  assert.equal(odd.repairCall({ name: "t", arguments: {} }).status, "unjudged");
});

test("a reply's calls keep their order and get ids and names", () => {
  const calls = [
    { id: "a", name: "write", arguments: '{"path":"a","content":""}{"path":"b","content":""}' },
    { name: "", arguments: "{}" },
    { id: "c", name: "write", arguments: '{"path":"c","content":""}' },
  ];
  const judged = toolbox.repairReply({ calls }).calls;
  assert.deepEqual(
    judged.map(({ name, status, arguments: { path } }) => [name, status, path]),
    [
      ["write", "repaired", "a"],
      ["write", "repaired", "b"],
      ["unnamed_tool", "unknown-tool", undefined],
      ["write", "unchanged", "c"],
    ],
  );
  assert.equal(new Set(judged.map(({ id }) => id).filter(Boolean)).size, 4);
  assert.equal(toolbox.repairReply({ calls, finished: false }).calls[0].status, "unjudged");
});

test("tools come in OpenAI's, Anthropic's and MCP's shapes", () => {
  const call = { name: "write", arguments: { file_path: "a", content: "b" } };
  for (const tool of [
    { type: "function", function: { name: "write", parameters } },
    { type: "function", name: "write", parameters },
    { name: "write", input_schema: parameters },
    { name: "write", inputSchema: parameters },
  ]) {
    assert.deepEqual(createToolbox([tool]).repairCall(call).calls[0].arguments, { path: "a", content: "b" });
  }
  assert.throws(() => createToolbox([{ name: "a" }, { parameters }]), /index 1 has no name/);
});

test("a tool of a provider's own type is unjudged, and a cut description is no obstacle", () => {
  const mixed = createToolbox([
    { type: "web_search" },
    { type: "custom", custom: { name: "sql" } },
    { type: "bash_20250124", name: "bash" },
    { type: "custom", name: "write", input_schema: { ...parameters, description: "Writes \ud83d" } },
  ]);
  const status = (name, args) => mixed.repairCall({ name, arguments: args }).status;
  assert.deepEqual([status("sql", "SELECT 1"), status("bash", { restart: true })], ["unjudged", "unjudged"]);
  assert.equal(status("write", { file_path: "a", content: "b" }), "repaired");
});

test("calls come in OpenAI's and Anthropic's shapes", () => {
  const args = { path: "a", content: "b" };
  for (const call of [
    { id: "1", type: "function", function: { name: "write", arguments: JSON.stringify(args) } },
    { id: "1", type: "tool_use", name: "write", input: args },
  ]) {
    assert.deepEqual(toolbox.repairCall(call).calls[0].arguments, args);
    assert.deepEqual(toolbox.repairReply({ calls: [call] }).calls, [
      { id: "1", name: "write", arguments: args, status: "unchanged", rules: [] },
    ]);
  }
});

test("calls get ids and names without recovery too", () => {
  const calls = [{ id: "a", name: "" }, { id: "a", name: "write" }, { name: "write" }];
  const judged = createToolbox([{ name: "write" }], { recovery: false }).repairReply({ calls }).calls;
  assert.equal(new Set(judged.map(({ id }) => id).filter(Boolean)).size, 3);
  assert.equal(judged[0].name, "unnamed_tool");
});

test("think tags stay where the history asks for them", () => {
  const text = "<think>Two and two.</think>Four.";
  assert.equal(toolbox.repairReply({ text }).text, "Four.");
  assert.equal(toolbox.repairReply({ text }, ["Reason inside <think> tags."]).text, text);
});

test("a leak that is not certain comes back apart from the calls, unless its tool only reads", () => {
  const text =
    'Like this:\n\n<｜DSML｜invoke name="note">\n<｜DSML｜parameter name="path" string="true">a</｜DSML｜parameter>\n</｜DSML｜invoke>';
  const note = { name: "note", inputSchema: { type: "object", properties: { path: { type: "string" } } } };
  const changing = createToolbox([note]);
  for (const _again of [1, 2]) {
    const { asked, ...reply } = changing.repairReply({ text });
    assert.deepEqual(reply, { reasoning: "", text, calls: [] });
    assert.deepEqual(asked.calls, [{ name: "note", arguments: { path: "a" } }]);
    assert.match(asked.message, /code fence/);
  }
  const reading = createToolbox([{ ...note, annotations: { readOnlyHint: true } }]).repairReply({ text });
  assert.deepEqual([reading.calls.length, reading.asked], [1, undefined]);
});

test("a doubtful call is asked about, with nothing to run", () => {
  const call = { name: "write", arguments: { path: "a.py", content: "import os\\n\\ndef a():\\n    pass\\n" } };
  const { status, calls, withheld } = toolbox.repairCall(call);
  assert.deepEqual([status, calls, withheld], ["asked", undefined, [call]]);
  assert.equal(toolbox.repairReply({ calls: [call] }).calls[0].status, "asked");
});
