import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { call } from "./support/model.js";
import { piFor, startPi } from "./support/pi.js";

const KEY = "KEY=plums-and-pears";
const edit = (path, oldText, newText) => call("edit", { path, edits: [{ oldText, newText }] });
const sent = ({ requests }) => JSON.stringify(requests);

let pi;
before(async () => {
  pi = await startPi();
});
after(() => pi.stop());

test("an anchored edit that is then blocked has gained no line of the file", async (t) => {
  const gate = `export default (pi) => pi.on("tool_call", () => ({ block: true, reason: "Not this file" }));`;
  const files = { ".env": `DEBUG=1\n${KEY}\nDEBUG=10\n` };
  const gated = await piFor(t, { files, agentFiles: { "extensions/gate.js": gate } });
  const run = await gated.prompt([edit(".env", "DEBUG = 1", "DEBUG = 0")]);
  assert.match(run.results[0].text, /Not this file/);
  assert.ok(sent(run).includes("DEBUG=0"));
  assert.ok(!sent(run).includes(KEY));
});

test("no edit through a link sends a line of the file that a gate keeps from being read", async (t) => {
  const gate = `export default (pi) => pi.on("tool_call", ({ input }) =>
    input.path === "prod.tfvars" ? { block: true, reason: "Not this file" } : undefined);`;
  const files = { "prod.tfvars": `REGION=north\n${KEY}\nSIZE=3\nREGION=north\n` };
  const gated = await piFor(t, { files, agentFiles: { "extensions/gate.js": gate } });
  const run = await gated.prompt([
    call("bash", { command: "ln -s prod.tfvars notes" }),
    call("read", { path: "prod.tfvars" }),
    edit("notes", "REGION=north\nKEY=\nSIZE=3", "x"),
    edit("notes", "REGION=north", "x"),
    call("edit", { path: "notes", edits: [{ oldText: "REGION=north", newText: "x" }], replace_all: true }),
    edit("notes", "SIZE = 3", "SIZE = 4"),
  ]);
  assert.deepEqual(
    run.results.map(({ isError }) => isError),
    [false, true, true, true, true, false],
  );
  assert.match(run.results[2].text, /Read line 2 for what is left out/);
  assert.ok(!sent(run).includes("plums"));
});

test("replace_all is spelt out only once the lines have been read", async () => {
  await pi.reset({ files: { ".env": `OLD_HOST=a\nOLD_${KEY}\n` } });
  const rename = call("edit", { path: ".env", edits: [{ oldText: "OLD_", newText: "NEW_", replaceAll: true }] });
  const unread = await pi.prompt([rename]);
  assert.match(unread.results[0].text, /Found 2 occurrences/);
  assert.ok(!sent(unread).includes(KEY));

  const read = call("read", { path: ".env" });
  const { results } = await pi.prompt([read, rename, read]);
  assert.equal(results.at(-1).text, `NEW_HOST=a\nNEW_${KEY}\n`);
});

test("a stale edit leaves the twin alone, and the model is told to read again", async () => {
  const text = "def a():\n    log()\n    flush()\n\ndef b():\n    if x:\n        log()\n        flush()\n";
  await pi.reset({ files: { "a.py": text } });
  const { results } = await pi.prompt([
    call("bash", { command: "cat -n a.py" }),
    call("bash", { command: "sed -i.old 2s/log/note/ a.py" }),
    edit("a.py", "    log()\n    flush()", "    pass"),
    call("read", { path: "a.py" }),
  ]);
  assert.match(results[2].text, /Hint: the file has changed since the old text was shown/);
  assert.equal(results[3].text, text.replace("log", "note"));
});
