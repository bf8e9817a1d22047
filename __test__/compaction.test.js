import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { call } from "./support/model.js";
import { piFor, printPi } from "./support/pi.js";
import { createSandbox, PACKAGE, writeFiles } from "./support/sandbox.js";

const SUMMARY = { text: "## Goal\nTend the orchard." };
const MARKUP = {
  text: '<｜DSML｜tool_calls>\n<｜DSML｜invoke name="ls">\n</｜DSML｜invoke>\n</｜DSML｜tool_calls>',
};
const DEAD = [{}, { reasoning: "The goal is…" }, MARKUP];
const OPTIONS = { settings: { compaction: { enabled: false, keepRecentTokens: 1 } }, files: { "notes.md": "pears" } };

const compactions = async (pi) => (await pi.command("get_entries")).entries.filter(({ type }) => type === "compaction");

/** Leaves earlier turns and a split one, so that Pi asks for two summaries. */
async function talk(pi, path = "notes.md") {
  await pi.prompt([call("read", { path })], "Never prune the figs.");
  await pi.prompt([{ text: "Noted." }], "Water the plums.");
}

function compact(pi, replies) {
  pi.sandbox.model.play(replies);
  return pi.command("compact", { customInstructions: "Mind the figs." });
}

test("a good summary costs the same requests and is what Pi would have stored", async (t) => {
  const observe = async (options) => {
    const pi = await piFor(t, { ...OPTIONS, ...options });
    const requests = [];
    for (const path of ["notes.md", "other.md"]) {
      await talk(pi, path);
      await compact(pi, [SUMMARY, SUMMARY]);
      requests.push(JSON.stringify(pi.sandbox.model.requests).replaceAll(pi.cwd, ""));
    }
    const stored = (await compactions(pi)).map(({ summary, details, fromHook }) => ({ summary, details, fromHook }));
    return { requests, stored, notices: pi.notices };
  };
  const [ours, stock] = await Promise.all([observe({}), observe({ extensions: [] })]);
  assert.deepEqual(ours, stock);
  assert.deepEqual(ours.stored[1].details.readFiles, ["notes.md", "other.md"]);
});

test("a dead summary is asked for again, then compaction is cancelled and the conversation kept", async (t) => {
  const pi = await piFor(t, OPTIONS);
  await talk(pi);
  await assert.rejects(compact(pi, [...DEAD, SUMMARY]), /no usable summary in 3 tries/);
  assert.equal(pi.sandbox.model.requests.length, 3);
  await assert.rejects(compact(pi, [SUMMARY, ...DEAD]), /no usable summary/);
  assert.deepEqual(await compactions(pi), []);
  assert.match(pi.notices.join(), /the conversation is kept/);
  assert.match(JSON.stringify((await pi.prompt([])).requests), /Never prune the figs/);

  const { summary } = await compact(pi, [MARKUP, call("ls", {}), SUMMARY, {}, { text: "Plums next." }]);
  assert.match(summary, /Tend the orchard.*Plums next/s);
  assert.doesNotMatch(summary, /DSML/);
});

test("a provider's error stays Pi's to report, and an out-of-scope model's summary Pi's to store", async (t) => {
  const pi = await piFor(t, OPTIONS);
  await talk(pi);
  await assert.rejects(compact(pi, [{ status: 400 }]), /scripted/);
  assert.equal(pi.sandbox.model.requests.length, 1);
  await pi.command("set_model", { provider: "gateway", modelId: "gpt-5.5" });
  await compact(pi, [MARKUP, MARKUP]);
  assert.match((await compactions(pi))[0].summary, /DSML/);
});

for (const place of ["before", "after"]) {
  test(`an extension loaded ${place} ours keeps its compaction`, async (t) => {
    const sandbox = await createSandbox(OPTIONS);
    const other = join(sandbox.root, "other.js");
    writeFiles(sandbox.root, {
      "other.js": `export default (pi) => pi.on("session_before_compact", ({ preparation }) =>
        ({ compaction: { ...preparation, summary: "Theirs." } }));`,
    });
    sandbox.writeSettings({
      ...OPTIONS.settings,
      extensions: place === "before" ? [other, PACKAGE] : [PACKAGE, other],
    });
    const pi = await piFor(t, { sandbox });
    t.after(sandbox.remove);
    await talk(pi);
    assert.equal((await compact(pi, [])).summary, "Theirs.");
    assert.deepEqual([pi.sandbox.model.requests, pi.notices], [[], []]);
  });
}

for (const [change, code] of Object.entries({
  "is frozen": "Object.freeze(registry.getProvider(id))",
  "is handed out as a copy": "const copy = { ...registry.getProvider(id) }; registry.getProvider = () => copy",
  "is not handed out": "registry.getProvider = undefined",
})) {
  test(`when the provider ${change}, Pi compacts unchecked and the user is told`, async (t) => {
    const sandbox = await createSandbox(OPTIONS);
    writeFiles(sandbox.root, {
      "other.js": `export default (pi) => pi.on("session_before_compact", (_event, ctx) =>
        { const registry = ctx.modelRegistry, id = ctx.model.provider; ${code}; });`,
    });
    sandbox.writeSettings({ ...OPTIONS.settings, extensions: [join(sandbox.root, "other.js"), PACKAGE] });
    const pi = await piFor(t, { sandbox });
    t.after(sandbox.remove);
    await talk(pi);
    assert.match((await compact(pi, [SUMMARY, SUMMARY])).summary, /Tend the orchard/);
    assert.match(pi.notices.join("\n"), /^[^\n]*stores them unchecked\.$/);
  });
}

const AUTOMATIC = {
  settings: { compaction: { enabled: true, keepRecentTokens: 1 } },
  message: "Never prune the figs.",
};
const FULL = { prompt_tokens: 1e8, completion_tokens: 1 };
const WORK = [1, 2, 3].map((limit) => ({ ...call("ls", { limit }), usage: FULL }));
const ONE_REASON = /^[^\n]*no usable summary[^\n]*\n$/;

/** A model that takes `turns`, and answers each request for a summary with `summary`. */
function working([...turns], summary = {}) {
  return Array(20).fill((request) => (request.tools ? (turns.shift() ?? { text: "Done." }) : summary));
}
const kinds = ({ requests }) => requests.map(({ tools }) => (tools ? "turn" : "summary")).join(" ");

test("giving up in the middle of a run ends it as an error, with one reason", async () => {
  const run = await printPi({ ...AUTOMATIC, replies: working(WORK) });
  assert.deepEqual([run.code, run.stdout, kinds(run)], [1, "", "turn summary summary summary"]);
  assert.match(run.stderr, ONE_REASON);
});

test("giving up after a run has its answer keeps the answer, and says so", async () => {
  const run = await printPi({ ...AUTOMATIC, replies: working([{ text: "Pruned.", usage: FULL }]) });
  assert.deepEqual([run.code, run.stdout], [0, "Pruned.\n"]);
  assert.match(run.stderr, ONE_REASON);
});

test("the user carries on with the whole conversation, although summaries keep failing", async (t) => {
  const pi = await piFor(t, AUTOMATIC);
  const stopped = await pi.prompt(working(WORK), AUTOMATIC.message);
  assert.match(stopped.messages.at(-1).errorMessage, /no usable summary/);

  const next = await pi.prompt(working(WORK));
  assert.equal(kinds(next), "summary summary summary turn turn turn turn");
  assert.equal(next.messages.at(-1).stopReason, "stop");
  assert.match(JSON.stringify(next.requests.at(-1).messages), /Never prune the figs/);

  await pi.prompt(working(WORK, SUMMARY));
  assert.notDeepEqual(await compactions(pi), []);
  assert.equal((await pi.prompt(working(WORK))).messages.at(-1).stopReason, "error");
});
