import assert from "node:assert/strict";
import * as fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { getBuiltinModels, getBuiltinProviders } from "@earendil-works/pi-ai/providers/all";
import { loadNative } from "../js/native.js";
import { call } from "./support/model.js";
import { MODEL, piFor, printPi } from "./support/pi.js";

const env = { PI_DEEPSEEK_TOOLS_REPAIR_ENABLED: "maybe", PI_DEEPSEEK_TOOLS_RECOVERY: " Off " };
const NOTICE =
  "pi-deepseek-tools: PI_DEEPSEEK_TOOLS_REPAIR_ENABLED must be 1/0, true/false, on/off or yes/no. Using the default.";

test("a bad value gives one notice in the UI", async (t) => {
  const pi = await piFor(t, { env });
  await pi.prompt([]);
  assert.deepEqual(pi.notices, [NOTICE]);
  assert.equal(pi.stderr(), "");
});

test("print mode puts the notice on stderr, and nothing else", async () => {
  const { stdout, stderr, code } = await printPi({ env });
  assert.deepEqual({ stdout, stderr, code }, { stdout: "Done.\n", stderr: `${NOTICE}\n`, code: 0 });
});

const ELSEWHERE = "deepseek/deepseek-v4-flash";
const files = { "notes.md": "pears\n" };
const userFile = (pi) => join(pi.sandbox.agentDir, "settings.json");
const savedScope = (pi) => JSON.parse(fs.readFileSync(userFile(pi), "utf8")).deepseekTools?.models;
const repairs = async (pi) => !(await pi.prompt([call("read", { file_name: "notes.md" })])).results[0].isError;

async function command(pi, argument) {
  await pi.prompt([], `/deepseek-tools ${argument}`);
  return pi.notices.at(-1);
}

test("the word deepseek covers just the models that Pi's catalog names as V4 or later", () => {
  const settings = new (loadNative().Settings)("pi", { variables: { PI_DEEPSEEK_TOOLS_MODELS: "deepseek" } });
  const all = getBuiltinProviders().flatMap((provider) => getBuiltinModels(provider));
  // The scope reads ids. Display names are an independent witness.
  const named = all.filter(({ name }) => /DeepSeek[ -](V[4-9]|(Flash|Pro) Latest)/i.test(name));
  const ids = (models) => models.map(({ provider, id }) => `${provider}/${id}`);
  assert.ok(named.length > 100);
  assert.deepEqual(ids(all.filter(({ provider, id }) => settings.covers(provider, id))), ids(named));
});

test("a DeepSeek model out of scope is pointed out once, and only in a UI", async (t) => {
  const pi = await piFor(t, { model: ELSEWHERE });
  await pi.reload();
  await pi.command("new_session");
  await pi.command("set_model", { provider: "gateway", modelId: "gpt-5.5" });
  await pi.command("set_model", { provider: "deepseek", modelId: "deepseek-v4-flash" });
  assert.equal(pi.notices.length, 1);
  assert.match(pi.notices[0], /deepseek-v4-flash is out of scope.*\/deepseek-tools on/);
  for (const args of [[], ["--mode", "json"]]) {
    const { stdout, stderr } = await printPi({ model: ELSEWHERE, args });
    assert.doesNotMatch(stdout + stderr, /out of scope/);
  }
});

test("on and off act at once, keep the rest of the scope, and last", async (t) => {
  const pi = await piFor(t, { model: ELSEWHERE, files });
  assert.equal(await repairs(pi), false);
  assert.match(await command(pi, " ON "), /is in scope\. The choice is saved/);
  assert.equal(await repairs(pi), true);
  assert.equal(savedScope(pi), `opencode-go/deepseek-v4*, ${ELSEWHERE}`);
  await pi.command("new_session");
  assert.match(await command(pi, ""), /v4-flash \(in scope\)\n.*\(user settings\)/);
  await command(pi, "off");
  assert.equal(await repairs(pi), false);

  await pi.command("set_model", { provider: "opencode-go", modelId: "deepseek-v4-pro" });
  const { events } = await pi.prompt([], "/deepseek-tools off");
  assert.equal(events.findLast(({ method }) => method === "setStatus").statusText, undefined);
  assert.equal(savedScope(pi), `opencode-go/deepseek-v4*, !${MODEL}`);
  await pi.reload();
  assert.equal(await repairs(pi), false);
  assert.equal(pi.notices.filter((notice) => notice.includes("To include it:")).length, 1);
});

test("saving follows a link, and keeps the file's mode and every other byte", async (t) => {
  const pi = await piFor(t);
  const target = join(pi.sandbox.root, "dotfile.json");
  const text = (models) => `\ufeff{\r\n\t"big": 1e400,\r\n\t"deepseek-tools": { "models": [${models}] }\r\n}\r\n`;
  fs.writeFileSync(target, text('"deepseek"'), { mode: 0o600 });
  fs.rmSync(userFile(pi));
  fs.symlinkSync(target, userFile(pi));
  await command(pi, "off");
  assert.equal(fs.readFileSync(target, "utf8"), text(`"deepseek","!${MODEL}"`));
  assert.ok(fs.lstatSync(userFile(pi)).isSymbolicLink());
  assert.equal(fs.statSync(target).mode & 0o777, 0o600);
});

test("a file that is damaged or locked is left alone, and the choice holds for now", async (t) => {
  const pi = await piFor(t, { files });
  const damaged = ['{"theme": "dark",}', '{"deepseekTools": {"models": "v4"}}', '{"theme": "caf\xe9"}'];
  for (const bytes of damaged.map((text) => Buffer.from(text, "latin1"))) {
    fs.writeFileSync(userFile(pi), bytes);
    assert.match(await command(pi, "off"), /is out of scope\. The choice was not saved/);
    assert.deepEqual(fs.readFileSync(userFile(pi)), bytes);
  }
  assert.equal(await repairs(pi), false);

  const lock = `${userFile(pi)}.lock`;
  fs.rmSync(userFile(pi));
  fs.mkdirSync(lock);
  fs.utimesSync(lock, new Date(), new Date(Date.now() + 600_000));
  assert.match(await command(pi, "off"), /not saved.*it is locked/);
  assert.ok(fs.existsSync(lock) && !fs.existsSync(userFile(pi)));
  fs.utimesSync(lock, 0, 0);
  assert.match(await command(pi, "off"), /is saved/);
  assert.ok(!fs.existsSync(lock) && savedScope(pi).endsWith(`!${MODEL}`));
});

test("on and off say what overrides them, and save none of its list", async (t) => {
  const deepseekTools = { models: "opencode-go/*" };
  const project = { files: { ...files, ".pi/settings.json": { deepseekTools } }, args: ["--approve"] };
  for (const [options, overrider] of [
    [{ files, env: { PI_DEEPSEEK_TOOLS_MODELS: "deepseek" } }, /PI_DEEPSEEK_TOOLS_MODELS overrides/],
    [project, /project's \.pi\/settings\.json overrides/],
  ]) {
    const pi = await piFor(t, { settings: { deepseekTools }, ...options });
    assert.match(await command(pi, "off"), overrider);
    assert.equal(await repairs(pi), true);
    assert.equal(savedScope(pi), `opencode-go/*, !${MODEL}`);
  }
});

test("the section and the list of models are read as users write them", async (t) => {
  const pi = await piFor(t, { model: ELSEWHERE, files });
  for (const section of [
    { "deepseek-tools": { models: "a/b deepseek" } },
    { deepSeekTools: { Models: "a/b;deepseek/*" } },
  ]) {
    pi.sandbox.writeSettings(section);
    await pi.reload();
    assert.equal(await repairs(pi), true);
  }
});

test("disabledRules switches off single rules and guards, and reports an unknown name", async (t) => {
  const settings = { deepseekTools: { disabledRules: ["wrong-field-name", "Dead_Reply", "leak"] } };
  const pi = await piFor(t, { settings, files });
  assert.deepEqual(pi.notices, [
    "pi-deepseek-tools: disabledRules lists leak, which is no rule or guard that can be off.",
  ]);
  assert.match(await command(pi, ""), /Switched off +wrong-field-name, dead-reply/);
  assert.equal((await pi.prompt([call("read_file", { path: "notes.md" })])).results[0].isError, false);
  assert.equal(await repairs(pi), false);
  assert.equal((await pi.prompt([{}])).requests.length, 1);
});
