import assert from "node:assert/strict";
import { after, test } from "node:test";
import { call } from "../support/model.js";
import { installInDsh } from "./dsh.js";
import { assertRefusals, assertRepairs, FILES, REFUSED, REPAIRED } from "./repair-cases.js";

const host = await installInDsh();
after(host.remove);

const config = { models: "deepseek-official/deepseek-v4*" };
const run = (replies, more) => host.run({ config, files: FILES, replies, ...more });
const append = (word) => JSON.stringify({ command: `echo ${word} >> order.txt`, description: "Append" });
const leak = (path) =>
  `<｜DSML｜tool_calls>\n<｜DSML｜invoke name="write">\n<｜DSML｜parameter name="path" string="true">${path}</｜DSML｜parameter>\n<｜DSML｜parameter name="content" string="true">leaked</｜DSML｜parameter>\n</｜DSML｜invoke>\n</｜DSML｜tool_calls>`;

test("calls in other harnesses' words have the effect that was meant", async () => {
  assertRepairs(await run(REPAIRED));
});

test("a call with no single reading does not run", async () => {
  assertRefusals(await run(REFUSED));
});

test("broken JSON is read, calls that ran together keep their order, and a cut-off one is refused", async () => {
  const together = [`${append(1)}${append(2)}`, append(3)].map((text) => ({ name: "bash", arguments: text }));
  const { files, results } = await run([
    call("write", "{'file_path': 'loose.txt', content: 'loose',}"),
    { calls: together },
    call("write", '{"file_path": "cut.txt", "content": "half a fi'),
  ]);
  assert.deepEqual(files, { ...FILES, "loose.txt": "loose", "order.txt": "1\n2\n3\n" }, results.join("\n"));
  assert.match(results[4], /cut off/);
});

test("a refusal stops only its own call, even if another shares its id", async () => {
  const write = (file_path, more) => ({ id: "same", name: "write", arguments: { file_path, content: "c", ...more } });
  const { files } = await run([
    { calls: [write("no.txt", { append: true }), write("yes.txt")] },
    { calls: [write("next.txt")] },
  ]);
  assert.deepEqual(files, { ...FILES, "yes.txt": "c", "next.txt": "c" });
});

test("leaked markup runs and is replayed as a call, unless it is an echo of a file", async () => {
  const files = { "sample.txt": leak("echo.txt").replaceAll("\n", "") };
  const outcome = await run(
    [
      { text: `Writing it.\n${leak("leak.txt")}` },
      call("read", { file_path: "sample.txt" }),
      { text: files["sample.txt"] },
    ],
    { files },
  );
  assert.deepEqual(outcome.files, { ...files, "leak.txt": "leaked" });
  const { content, tool_calls } = outcome.messages.find(({ role }) => role === "assistant");
  assert.deepEqual(
    [content, JSON.parse(tool_calls[0].function.arguments)],
    ["Writing it.", { file_path: "leak.txt", content: "leaked" }],
  );
});

test("a reply that is nothing but markup, as text or as reasoning, runs", async () => {
  const { files } = await run([{ text: leak("text.txt") }, { reasoning: leak("thought.txt") }]);
  assert.deepEqual(files, { ...FILES, "text.txt": "leaked", "thought.txt": "leaked" });
});

test("a valid call is replayed byte for byte, and DSH's own route is outside the default scope", async () => {
  const text = '{ "file_path" : "a.txt" }';
  const { messages } = await run([call("read", text)]);
  assert.equal(messages.find(({ role }) => role === "assistant").tool_calls[0].function.arguments, text);
  assert.deepEqual((await run([call("write", { path: "new.txt", content: "new" })], { config: {} })).files, FILES);
});
