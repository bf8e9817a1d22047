import assert from "node:assert/strict";
import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { call } from "./support/model.js";
import { piFor, printPi, startPi } from "./support/pi.js";
import { createSandbox, PACKAGE, writeFiles } from "./support/sandbox.js";

const SECRET = "hunter2-planted";
const FILES = { "notes.md": "pears\n" };
const REPAIRED = call("read", { file_path: "notes.md" });
const REFUSED = call("write", { path: `${SECRET}.md`, content: null });

const ours = (entries) => entries.filter(({ customType }) => customType === "pi-deepseek-tools");
const stored = async (pi) => ours((await pi.command("get_entries")).entries).map(({ data }) => data);
const footers = ({ events }) => events.filter(({ method }) => method === "setStatus").map((event) => event.statusText);

async function report(pi) {
  const { requests } = await pi.prompt([], "/deepseek-tools");
  assert.deepEqual(requests, []);
  return pi.notices.at(-1);
}

async function sandboxFor(t, options) {
  const sandbox = await createSandbox({ files: FILES, ...options });
  t.after(sandbox.remove);
  return sandbox;
}

test("repairs and refusals are stored and counted, routine changes are not, and the model sees none", async (t) => {
  const pi = await piFor(t, { files: FILES });
  const usage = { prompt_tokens: 1000, completion_tokens: 1, prompt_tokens_details: { cached_tokens: 750 } };
  const routine = call("read", { path: "notes.md", offset: null, limit: 5 });
  const run = await pi.prompt([REPAIRED, routine, REFUSED, {}, { text: "Done.", usage }]);
  assert.deepEqual(await stored(pi), [
    { version: 1, kind: "repaired", tool: "read", rules: ["wrong-field-name"] },
    { version: 1, kind: "refused", tool: "write", rules: ["null-required"] },
    { version: 1, kind: "retried", rules: ["dead-reply"] },
  ]);
  assert.deepEqual(footers(run), ["deepseek-tools: 1 call saved"]);
  assert.doesNotMatch(JSON.stringify(run.requests), /wrong-field-name|null-required|dead-reply/);

  const text = await report(pi);
  for (const row of [
    /Model +opencode-go\/deepseek-v4-pro \(in scope\)/,
    /Serena +not found/,
    /Calls +1 repaired, 1 refused, 0 blocked/,
    /Run guard +1 retried/,
    /Prompt cache +75\.0%/,
    /wrong-field-name +1 repaired/,
    /write +1 refused/,
    /strict Serena +strictSerena is off/,
    /runGuard +on \(default\)/,
  ]) {
    assert.match(text, row);
  }
});

test("out of scope the footer is empty, and the report names the setting that would include the model", async (t) => {
  const pi = await piFor(t);
  const footer = pi.next("extension_ui_request");
  await pi.command("set_model", { provider: "gateway", modelId: "deepseek/deepseek-v4-pro" });
  const { method, statusText } = await footer;
  assert.deepEqual([method, statusText], ["setStatus", undefined]);
  const text = await report(pi);
  assert.match(text, /run guard +the model is out of scope/);

  const [, models] = text.match(/PI_DEEPSEEK_TOOLS_MODELS='(.*)'/);
  pi.sandbox.writeSettings({ deepseekTools: { models } });
  assert.deepEqual(footers(await pi.reload()), ["deepseek-tools: 0 calls saved"]);
});

test("counts survive a reload and a resume, follow the branch, and the file opens in stock Pi", async (t) => {
  const sandbox = await sandboxFor(t);
  const first = await startPi({ sandbox, persist: true });
  await first.prompt([REPAIRED]);
  await first.prompt([REPAIRED], "Again.");
  assert.deepEqual(footers(await first.reload()), ["deepseek-tools: 2 calls saved"]);
  const args = ["--session", (await first.command("get_state")).sessionFile];
  await first.stop();

  const resumed = await startPi({ sandbox, persist: true, args });
  assert.match(await report(resumed), /2 repaired/);
  await resumed.command("fork", { entryId: (await resumed.command("get_fork_messages")).messages[1].entryId });
  assert.match(await report(resumed), /Calls +1 repaired/);
  await resumed.command("new_session");
  assert.match(await report(resumed), /Calls +0 repaired/);
  await resumed.stop();

  sandbox.writeSettings({ extensions: [] });
  const stock = await printPi({ sandbox, persist: true, args });
  assert.deepEqual([stock.code, stock.stdout, stock.stderr], [0, "Done.\n", ""]);
  assert.match(JSON.stringify(stock.requests), /Again\./);
});

test("settings.json applies on reload, variables win, and a project cannot set keys, URLs or paid tools", async (t) => {
  const project = { recovery: false, web: "deepseek", deepseekBaseUrl: "http://127.0.0.1:9" };
  const pi = await piFor(t, {
    env: { PI_DEEPSEEK_TOOLS_STRICT_SERENA: "off" },
    files: { ".pi/settings.json": { deepseekTools: project } },
    args: ["--approve"],
  });
  assert.equal((await pi.prompt([{}])).requests.length, 2);
  pi.sandbox.writeSettings({ deepseekTools: { runGuard: false, strictSerena: true } });
  await pi.reload();
  assert.equal((await pi.prompt([{}])).requests.length, 1);
  const text = await report(pi);
  assert.match(text, /runGuard +off \(user settings\)/);
  assert.match(text, /recovery +off \(project settings\)/);
  assert.match(text, /strictSerena +off \(variable PI_DEEPSEEK_TOOLS_STRICT_SERENA\)/);
  assert.match(text, /web +not set \(default\)/);
  assert.doesNotMatch(text, /127\.0\.0\.1/);
  assert.match(pi.notices.join("\n"), /deepseekTools\.deepseekBaseUrl is ignored in a project/);
});

test("the report needs no UI", async () => {
  const print = await printPi({ message: "/deepseek-tools" });
  assert.deepEqual([print.code, print.stderr, print.requests], [0, "", []]);
  assert.match(print.stdout, /\(in scope\)/);
  const json = await printPi({ message: "/deepseek-tools", args: ["--mode", "json"] });
  assert.match(json.stderr, /\(in scope\)/);
  assert.equal(JSON.parse(json.stdout).type, "session");
});

test("no secret and no terminal escape reaches what is shown or stored", async (t) => {
  const env = {
    PI_DEEPSEEK_TOOLS_DEEPSEEK_API_KEY: SECRET,
    PI_DEEPSEEK_TOOLS_ZHIHU_ACCESS_SECRET_REF: SECRET,
    PI_DEEPSEEK_TOOLS_DEEPSEEK_BASE_URL: `http://me:${SECRET}@127.0.0.1:9/${SECRET}?key=${SECRET}`,
  };
  const pi = await piFor(t, { env, persist: true, files: { [SECRET]: SECRET } });
  const escaping = call("\x1b]0;title\x07\x1b[2J", { [SECRET]: SECRET });
  const replies = [call("read", { file_path: SECRET }), REFUSED, escaping, escaping, escaping, { reasoning: SECRET }];
  const run = await pi.prompt(replies, SECRET);
  const text = await report(pi);
  assert.match(text, /\?\]0;title\?\?\[2J +1 nudged/);
  assert.match(text, /set, not shown/);

  const lines = readFileSync((await pi.command("get_state")).sessionFile, "utf8")
    .trim()
    .split("\n");
  const entries = ours(lines.map((line) => JSON.parse(line)));
  assert.equal(entries.length, 4);
  const shown = JSON.stringify([entries, pi.notices, footers(run), pi.stderr()]);
  assert.ok(!shown.includes(SECRET) && !shown.includes("\\u001b"));
});

test("a second copy is reported once and never acts", async (t) => {
  const sandbox = await sandboxFor(t);
  const copy = join(sandbox.root, "copy");
  for (const name of readdirSync(PACKAGE).filter((name) => /^(js|index\.js|package\.json|.*\.node)$/.test(name))) {
    cpSync(join(PACKAGE, name), join(copy, name), { recursive: true });
  }
  sandbox.writeSettings({ extensions: [PACKAGE, copy] });
  const pi = await startPi({ sandbox });
  for (const round of [1, 2]) {
    const run = await pi.prompt([REPAIRED, {}, {}, {}]);
    assert.equal(run.requests.length, 4);
    assert.equal((await stored(pi)).length, 4, `round ${round}`);
    await pi.command("new_session");
  }
  assert.equal(pi.notices.filter((notice) => /second copy/.test(notice)).length, 1);
  assert.match(await report(pi), /Warning +A second copy/);
  await pi.stop();
});

test("the other package of this name is reported once", async (t) => {
  const sandbox = await sandboxFor(t);
  writeFiles(sandbox.agentDir, {
    "extensions/other.js": 'export default (pi) => pi.registerCommand("deepseek-tools-status", { handler() {} });',
  });
  const pi = await startPi({ sandbox });
  await pi.reload();
  assert.equal(pi.notices.filter((notice) => notice.includes("@bacnh85/pi-deepseek-tools")).length, 1);
  await pi.stop();
});
