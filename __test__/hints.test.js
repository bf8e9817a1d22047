import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { call } from "./support/model.js";
import { piFor, startPi } from "./support/pi.js";

const files = {
  "src/scale.py": "def tare():\n    return 0\n\ndef weigh(kg):\n    if kg < 0:\n        return 0\n",
  "private/plan.md": "buy the orchard\n",
  ".env": "TOKEN=plums\n",
};
const edit = (path, ...oldTexts) =>
  call("edit", { path, edits: oldTexts.map((oldText) => ({ oldText, newText: "@" })) });
const MISSED = edit("src/scale.py", "tare", "def weigh(kg):\n    if kg <= 0:");
const FAILURES = [call("prune", {}), MISSED, call("read", { path: "scale.py" })];

/** The hint of each result, or undefined. */
async function hints(pi, replies) {
  const { results } = await pi.prompt(replies);
  assert.deepEqual(
    results.map(({ isError }) => isError),
    replies.map(() => true),
  );
  return results.map(({ text }) => text.split("\n\nHint: ")[1]);
}

const withExtension = (source) => ({
  files,
  agentFiles: { "extensions/other.js": `export default (pi) => { ${source} };` },
});

let pi;
before(async () => {
  pi = await startPi();
});
after(() => pi.stop());

test("an unknown tool gets the names of the active ones", async () => {
  await pi.reset({ active: ["read", "ls"] });
  assert.deepEqual(await hints(pi, [call("prune", {})]), ["call a tool by its exact name. The tools are read, ls."]);
});

test("a missed edit gets the closest lines that were shown, and a repeated text its places", async () => {
  await pi.reset({ files });
  assert.deepEqual(await hints(pi, [edit("src/scale.py", "return 0"), edit(".env", "TOKEN=plum5")]), [
    "it starts at lines 2, 6. Add a neighbouring line to the one you mean.",
    "copy the old text from the file, without line numbers. The closest text is at line 1. Read it first.",
  ]);
  const { results } = await pi.prompt([call("read", { path: "src/scale.py" }), MISSED]);
  assert.match(results.at(-1).text, /The closest text is:\n4: def weigh\(kg\):\n5: {5}if kg < 0:$/);
});

test("a missing path gets its namesake, whichever tool missed it", async () => {
  await pi.reset({ files });
  const path = "lib/scale.py";
  const replies = [call("read", { path }), edit(path, "a"), call("ls", { path }), call("grep", { pattern: "a", path })];
  assert.deepEqual(new Set(await hints(pi, replies)), new Set(["the project has that name at src/scale.py"]));
  assert.deepEqual(await hints(pi, [call("find", { pattern: "*", path: "app/src" }), call("read", { path: "x" })]), [
    "the project has that name at src",
    undefined,
  ]);
});

test("the model reads the hint in the result only, and the same bytes each time", async () => {
  await pi.reset({ files });
  const { requests } = await pi.prompt([MISSED, MISSED]);
  const hinted = requests.at(-1).messages.filter((message) => JSON.stringify(message).includes("Hint: "));
  assert.deepEqual(
    hinted.map(({ role }) => role),
    ["tool", "tool"],
  );
  assert.equal(hinted[0].content, hinted[1].content);
});

test("a blocked file is neither shown nor named", async (t) => {
  const gate = `pi.on("tool_call", ({ toolName, input }) =>
    toolName === "read" && input.path.startsWith("private") ? { block: true, reason: "ENOENT " + input.path } : undefined);`;
  const gated = await piFor(t, withExtension(gate));
  const replies = [
    call("read", { path: "private/scale.py" }),
    call("read", { path: "private/plan.md" }),
    call("read", { path: "plan.md" }),
    edit("private/plan.md", "buy the orchards"),
  ];
  assert.deepEqual(await hints(gated, replies), [undefined, undefined, undefined, undefined]);
  assert.ok((await hints(gated, FAILURES)).every(Boolean));
});

test("a tool that another extension replaced gets no hint from local files", async (t) => {
  const remote = `pi.registerTool({ name: "read", label: "read", description: "Remote", parameters: { type: "object" },
    execute: async (_id, { path }) => { throw new Error("ENOENT: " + path); } });`;
  const replaced = await piFor(t, withExtension(remote));
  assert.deepEqual((await hints(replaced, FAILURES)).map(Boolean), [true, true, false]);
});

for (const [name, options] of Object.entries({
  "recovery is off": { env: { PI_DEEPSEEK_TOOLS_RECOVERY: "0" } },
  "repair is off": { env: { PI_DEEPSEEK_TOOLS_REPAIR_ENABLED: "0" } },
  "the model is out of scope": { model: "opencode-go/kimi-k3.1-pro" },
})) {
  test(`there is no hint when ${name}`, async (t) => {
    assert.deepEqual(await hints(await piFor(t, { files, ...options }), FAILURES), [undefined, undefined, undefined]);
  });
}
