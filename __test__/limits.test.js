// Hostile and huge input through real Pi, under a cap on its heap. The driver's time-out catches a hang.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { after, before, test } from "node:test";
import { call } from "./support/model.js";
import { startPi } from "./support/pi.js";
import { NO_TMUX, startTui } from "./support/tui.js";

const DEEP = `${"[".repeat(10_000)}${"]".repeat(10_000)}`;
const text = { type: "string" };
const tool = (properties, more) => ({ tools: [{ name: "t", parameters: { type: "object", properties, ...more } }] });

let pi;
before(async () => {
  pi = await startPi({
    env: { NODE_OPTIONS: "--max-old-space-size=512", PI_DEEPSEEK_TOOLS_STRICT_SERENA: "1" },
    // That guard would end the long replies before any parser saw them.
    settings: { deepseekTools: { disabledRules: "endless-repetition" } },
  });
});
after(() => pi.stop());

/** Plays one reply, and checks that the conversation goes on. */
async function play(reply, setUp) {
  await pi.reset(setUp);
  const run = await pi.prompt([reply]);
  const { messages } = await pi.prompt([{ text: "Still here." }]);
  assert.equal(messages.at(-1).content[0].text, "Still here.");
  return run;
}

for (const [name, reply] of Object.entries({
  directly: call("edit", `{"path":"a","edits":${DEEP}}`),
  "as text": call("edit", { path: "a", edits: DEEP }),
  "as text beside another fault": call("edit", { path: null, edits: DEEP }),
  "in broken JSON": call("edit", `{path:"a",edits:${DEEP}}`),
  "in an envelope": call("edit", { arguments: `{"path":"a","edits":${DEEP}}` }),
})) {
  test(`10,000-deep arguments ${name} are refused`, async () => {
    assert.match((await play(reply)).results[0].text, /past a limit/);
  });
}

test("10,000-deep arguments to an unknown tool, or in a cut-off reply, are not stored", async () => {
  await play(call("nothing", `{"a":${DEEP}}`));
  await play({ ...call("ls", `{"a":${DEEP}}`), finish: "length" });
});

test("the TUI survives 10,000-deep arguments", { skip: NO_TMUX }, async (t) => {
  const tui = await startTui(t, tool({ a: { type: "array" } }));
  tui.send("Go on.", [call("t", `{"a":${DEEP}}`), call("edit", `{"path":"a","edits":${DEEP}}`)]);
  assert.equal((await tui.waitFor(/Done\./)).match(/past\s+a\s+limit/g).length, 2);
});

test("a 10 MB write is repaired and written whole", async () => {
  const content = "0123456789 é中\n".repeat(650_000);
  const { files } = await play(call("write", { file_path: "big.txt", content }));
  assert.ok(files["big.txt"] === content);
});

test("100,000 brackets in a path, and 20,000 unclosed tags, run nothing", async () => {
  assert.ok((await play(call("read", { path: "[".repeat(100_000) }))).results[0].isError);
  assert.deepEqual((await play({ text: '<｜DSML｜invoke name="bash">\n'.repeat(20_000) })).results, []);
});

test("50,000 stray quotes are read, or refused", async () => {
  const content = 'a"'.repeat(50_000);
  assert.ok((await play(call("write", `{"path":"a","content":"${content}"}`))).files.a === content);
  assert.deepEqual((await play(call("write", `{"path":"a","content":"${'" ", '.repeat(50_000)}x}`))).files, {});
});

test("10,000 nested subshells reach the tool", async () => {
  const command = `cat ${"$(".repeat(10_000)}a${")".repeat(10_000)}`;
  assert.equal((await play(call("bash", { command }), { dryRun: true })).results[0].text, "reached the tool");
});

test("a string that fails a catastrophic pattern never reaches Pi's matcher", async () => {
  const { results } = await play(call("t", { a: `${"a".repeat(64)}!` }), tool({ a: { ...text, pattern: "^(a+)+$" } }));
  assert.match(results[0].text, /Not run: `a` is not allowed/);
});

test("a recursive schema is followed, and a remote $ref is never fetched", async (t) => {
  let requests = 0;
  const server = createServer((_request, response) => response.end(`{"n":${++requests}}`)).listen(0, "127.0.0.1");
  t.after(() => server.close());
  await once(server, "listening");
  const remote = { $ref: `http://127.0.0.1:${server.address().port}/schema.json` };
  const { results } = await play(
    call("t", { next: '{"next":{"n":" 1 "}}' }),
    tool({ next: { $ref: "#" }, n: { type: "integer", minimum: 0 }, remote }),
  );
  assert.deepEqual([results[0].text, requests], ['{"next":{"next":{"n":1}}}', 0]);
});

test("lone surrogates and a __proto__ key survive a repair", async () => {
  const sent = '{"list":"[1]","s":"a\\ud83d","__proto__":{"polluted":"b\\udc00"}}';
  const { messages } = await play(call("t", sent), tool({ list: { type: "array" }, s: text }));
  const stored = messages.find(({ role }) => role === "assistant").content[0].arguments;
  assert.equal(JSON.stringify(stored), sent.replace('"[1]"', "[1]"));
});
