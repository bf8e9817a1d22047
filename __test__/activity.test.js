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

async function report(pi, argument = "") {
  const { requests } = await pi.prompt([], `/deepseek-tools ${argument}`);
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
  assert.deepEqual(footers(run), ["deepseek-tools: 1 repaired"]);
  assert.doesNotMatch(JSON.stringify(run.requests), /wrong-field-name|null-required|dead-reply/);

  const overview = await report(pi);
  assert.ok(overview.split("\n").length <= 18);
  assert.doesNotMatch(overview, /Subagents|zhihu/);
  const text = `${overview}\n${await report(pi, "settings")}`;
  for (const row of [
    /Model +opencode-go\/deepseek-v4-pro \(in scope\)/,
    /Serena +not found/,
    /Calls +1 repaired, 1 refused, 0 asked, 0 blocked/,
    /Run guard +1 retried/,
    /Prompt cache +75\.0%/,
    /wrong-field-name +1 repaired/,
    /write +1 refused/,
    /Scope +opencode-go\/deepseek-v4\* \(default\)/,
    /runGuard +on \(default\)/,
  ]) {
    assert.match(text, row);
  }
});

test("`last` shows a repair as sent and as run, shortened, and stores neither", async (t) => {
  const pi = await piFor(t, { persist: true });
  assert.match(await report(pi, "last"), /^No call was repaired/);
  await pi.prompt([call("write", { file_path: "long.md", content: `${"pears ".repeat(5000)}\x1b[2J` })]);
  const text = await report(pi, "last");
  assert.match(
    text,
    /^repaired write \(wrong-field-name\)\n +sent +write {"file_path": "long.md".*\n +run +write {.*"path": "long.md"/,
  );
  assert.ok(text.length < 400 && !text.includes("\x1b"));
  assert.doesNotMatch(readFileSync((await pi.command("get_state")).sessionFile, "utf8"), /file_path/);

  await pi.prompt([call("read", '{"path":"a"}{"path":"b"}{"path":"c"}{"path":"d"}')]);
  assert.match(await report(pi, "last"), /run +read {"path": "a"}; read {"path": "b"}; read {"path": "c"}; 1 more$/);
});

// The fixture's paths are replaced, and Pi's own system prompt is left out.
test("a conversation that an earlier version stored opens with the counts that it showed then", async (t) => {
  const sandbox = await sandboxFor(t);
  const fixture = readFileSync(new URL("fixtures/stored-by-0.1.0.jsonl", import.meta.url), "utf8");
  writeFiles(sandbox.root, { "stored.jsonl": fixture.replaceAll("/home/user", sandbox.root) });
  const pi = await piFor(t, { sandbox, persist: true, args: ["--session", join(sandbox.root, "stored.jsonl")] });
  const text = `${await report(pi)}\n${await report(pi, "settings")}`.replaceAll(/ +/g, " ").split("\n");
  for (const row of [
    " Calls 2 repaired, 1 refused, 0 asked, 0 blocked",
    " Run guard 3 retried, 1 nudged, 1 stopped",
    " Prompt cache 75.0% hit rate (750 of 1000 prompt tokens)",
    " dead-reply 3 retried, 1 stopped",
    " leaked-call 1 repaired",
    " null-required 1 refused",
    " repeated-call 1 nudged",
    " wrong-field-name 1 repaired",
    " wrong-tool-name 1 repaired",
    " bash 1 repaired",
    " prune 1 nudged",
    " read 1 repaired",
    " write 1 refused",
  ]) {
    assert.ok(text.includes(row), row);
  }
  assert.deepEqual(footers(await pi.prompt([REPAIRED])), ["deepseek-tools: 3 repaired"]);
});

test("an unknown argument is an error", async (t) => {
  const { events } = await (await piFor(t)).prompt([], "/deepseek-tools of");
  const { notifyType, message } = events.find(({ method }) => method === "notify");
  assert.equal(notifyType, "error");
  assert.match(message, /on, off, last, settings/);
  const print = await printPi({ message: "/deepseek-tools of" });
  assert.deepEqual([print.code, print.stdout, print.stderr], [1, "", `${message}\n`]);
});

test("beside pi-subagents, the report says how to reach its children until that is done", async (t) => {
  const tool = '{ name: "subagent", description: "", parameters: { type: "object" }, execute() {} }';
  const agentFiles = { "extensions/pi-subagents/index.js": `export default (pi) => pi.registerTool(${tool});` };
  const pi = await piFor(t, { agentFiles });
  const [, path] = (await report(pi)).match(/Subagents .* add (.*) to subagents\.defaultSubagentOnlyExtensions/);
  pi.sandbox.writeSettings({ subagents: { defaultSubagentOnlyExtensions: [path] } });
  await pi.reload();
  assert.doesNotMatch(await report(pi), /Subagents/);
});

test("counts survive a reload and a resume, follow the branch, and the file opens in stock Pi", async (t) => {
  const sandbox = await sandboxFor(t);
  const first = await startPi({ sandbox, persist: true });
  await first.prompt([REPAIRED]);
  await first.prompt([REPAIRED], "Again.");
  assert.deepEqual(footers(await first.reload()), ["deepseek-tools: 2 repaired"]);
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
  const text = await report(pi, "settings");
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
  const text = await report(pi, "settings");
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
