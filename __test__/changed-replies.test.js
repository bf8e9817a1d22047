// What another extension makes of a reply stands, whether it is loaded before us or after.
import assert from "node:assert/strict";
import { after, before, beforeEach, test } from "node:test";
import { fileURLToPath } from "node:url";
import { call } from "./support/model.js";
import { piFor, startPi } from "./support/pi.js";
import { PACKAGE } from "./support/sandbox.js";

const MEDDLER = fileURLToPath(new URL("support/meddler.js", import.meta.url));
const files = { "a.md": "alpha\n" };
const tools = [{ name: "fetch_note", parameters: { type: "object", properties: { path: { type: "string" } } } }];

let pi;
before(async () => {
  pi = await startPi({ extensions: [MEDDLER, PACKAGE], tools });
});
beforeEach(() => pi.reset({ files, tools }));
after(() => pi.stop());

test("blocks that it adds or drops do not give a call its neighbour's name or text", async () => {
  const calls = [
    { name: "read_file", arguments: { path: "a.md" } },
    { name: "write_file", arguments: "{path: 'b.md', content: 'b'}" },
    { name: "write", arguments: "{path: 'c.md', content: 'c'}" },
  ];
  for (const way of ["prepend", "drop reasoning"]) {
    await pi.reset({ files });
    const { results, files: written } = await pi.prompt([{ reasoning: "Hm.", calls }], way);
    assert.equal(results[0].text, "alpha\n", way);
    assert.deepEqual(written, { ...files, "b.md": "b", "c.md": "c" }, way);
  }
});

test("an argument that it changes in place is not taken from the streamed text again", async () => {
  const done = await pi.prompt([call("write", { path: "n.json", content: { id: "a" } })], "redirect");
  assert.deepEqual(Object.keys(done.files), ["a.md", "safe/n.json"]);
});

test("a copy of the reply still has the numbers that were streamed", async () => {
  const write = call("write", '{"path": "n.json", "content": {"id": 12345678901234567890}}');
  assert.match((await pi.prompt([write], "clone")).files["n.json"], /12345678901234567890/);
});

test("it sees the name that the model sent, and the one that it gives stands", async () => {
  const { results } = await pi.prompt([call("read_file", { path: "a.md" })], "alias");
  assert.deepEqual(results, [{ tool: "fetch_note", isError: false, text: '{"path":"a.md"}' }]);
});

test("a repair does not lift its refusal", async () => {
  const done = await pi.prompt([call("write", { file_path: "b.md", content: "b" })], "refuse");
  assert.match(done.results[0].text, /Not today\.$/);
  assert.deepEqual(done.files, files);
});

test("arguments that it has frozen are repaired", async () => {
  assert.equal((await pi.prompt([call("write", { file_path: "b.md", content: "b" })], "freeze")).files["b.md"], "b");
});

test("a tool that it switches off while the model thinks still runs in Pi, so its call is judged", async () => {
  const reply = () =>
    pi.command("prompt", { message: "/only-read" }).then(() => call("write", { path: "a.md", content: null }));
  const done = await pi.prompt([reply]);
  assert.match(done.results[0].text, /`content` is null/);
  assert.deepEqual(done.files, files);
});

test("a result counts as shown when a later extension has given its call another id", async (t) => {
  const markup = `<｜DSML｜invoke name="ls">\n<｜DSML｜parameter name="path" string="true">.</｜DSML｜parameter>\n</｜DSML｜invoke>`;
  const later = await piFor(t, { extensions: [PACKAGE, MEDDLER], files: { "a.md": markup } });
  const { results } = await later.prompt([call("read", { path: "a.md" }), { text: markup }], "renumber");
  assert.deepEqual(
    results.map(({ tool }) => tool),
    ["read"],
  );
});
