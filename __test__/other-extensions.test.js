// What works without us works with us, and what we add works beside other extensions.
import assert from "node:assert/strict";
import { copyFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { call } from "./support/model.js";
import { piFor } from "./support/pi.js";
import { createSandbox, PACKAGE, PI_CLI } from "./support/sandbox.js";

const support = (name) => fileURLToPath(new URL(`support/${name}`, import.meta.url));
const EDIT = { oldText: "a", newText: "b" };
const status = async (pi) => pi.prompt([], "/deepseek-tools").then(() => pi.notices.at(-1));

test("forms that an extension's own tool prepares run as they do without us", async (t) => {
  const replies = [
    { path: "a.md", ...EDIT },
    { path: "a.md", old_text: "a", new_text: "c" },
    { file_path: "b.md", edits: [EDIT] },
    { path: "c.md", edits: JSON.stringify([EDIT]) },
    { path: "D.md", edits: [{ op: "replace_text", ...EDIT }] },
    { path: "MinutesOfTheSpringMeeting.md", edits: [{ op: "replace_text", ...EDIT }] },
  ].map((args) => call("edit", args));
  const [ours, stock] = await Promise.all(
    [[PACKAGE], []].map((first) => piFor(t, { extensions: [...first, support("prepared-edit.js")] })),
  );
  const [{ results }, expected] = await Promise.all([ours.prompt(replies), stock.prompt(replies)]);
  assert.deepEqual(results, expected.results);
  assert.deepEqual(
    results.map(({ isError }) => isError),
    Array(6).fill(false),
  );
  assert.match(await status(ours), /off: an extension's `edit`/);
});

test("its call is still refused when it is cut off, or Pi would coerce a value", async (t) => {
  const pi = await piFor(t, { extensions: [PACKAGE, support("prepared-edit.js")] });
  const { results } = await pi.prompt(
    [
      { path: "a.md", edits: [{ oldText: "a", newText: null }] },
      { path: "a.md", ...EDIT, tries: 2.5 },
      { path: "a.md", edits: '[{"oldText": "a", "newText": "b' },
    ].map((args) => call("edit", args)),
  );
  assert.deepEqual(
    results.map(({ text }) => text.includes("Not run:")),
    [true, true, true],
  );
});

test("a replacement with Pi's schema may prepare forms of its own, and an ignored field is still refused", async (t) => {
  const extension = `export default (pi) => pi.registerTool({
    name: "write", label: "write", description: "write",
    parameters: { type: "object", properties: { path: { type: "string" }, content: { type: "string" } }, required: ["path", "content"] },
    prepareArguments: ({ rows, ...rest }) => ({ content: rows?.join(), ...rest }),
    execute: async (_id, { content }) => ({ content: [{ type: "text", text: content }], details: {} }),
  });`;
  const pi = await piFor(t, { agentFiles: { "extensions/write.js": extension } });
  const { results } = await pi.prompt([
    call("write", { path: "a", rows: ["b", "c"] }),
    call("write", { path: "a", content: "b", append: true }),
  ]);
  assert.equal(results[0].text, "b,c");
  assert.match(results[1].text, /`append` is not supported/);
});

const FILES = { "a.py": "if a:\n\tb()\n\td()\n" };
const DRIFTED = call("edit", { path: "a.py", edits: [{ oldText: "if a:\n  b()", newText: "if a:\n  c()" }] });

test("beside Pi's example that only draws the tools, a file that was read is anchored and hinted at", async (t) => {
  const sandbox = await createSandbox({ files: FILES });
  t.after(sandbox.remove);
  const renderer = join(sandbox.root, "renderer.ts");
  copyFileSync(join(dirname(PI_CLI), "../../examples/extensions/built-in-tool-renderer.ts"), renderer);
  const pi = await piFor(t, { sandbox, args: ["-e", renderer] });
  const missed = call("edit", { path: "a.py", edits: [{ oldText: "if a:\n\tb()\n\te()", newText: "x" }] });
  const { results, files } = await pi.prompt([DRIFTED, call("read", { path: "a.py" }), missed, DRIFTED]);
  assert.deepEqual(
    results.map(({ isError }) => isError),
    [true, false, true, false],
  );
  assert.match(results[2].text, /Hint:/);
  assert.equal(files["a.py"], "if a:\n\tc()\n\td()\n");
  assert.match(await status(pi), /only in files as `read` showed them/);
});

test("a replacement whose `read` shows other text than the local file's is left alone", async (t) => {
  const pi = await piFor(t, { files: FILES, extensions: [PACKAGE, support("gate.js")] });
  const { results } = await pi.prompt([call("read", { path: "a.py" }), DRIFTED]);
  assert.match(results[0].text, /^remote read/);
  assert.equal(results[1].text, `remote edit ${JSON.stringify(DRIFTED.calls[0].arguments)}`);
});
