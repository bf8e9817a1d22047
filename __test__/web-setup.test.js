import assert from "node:assert/strict";
import { cpSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { PACKAGE, writeFiles } from "./support/sandbox.js";
import { webPiFor } from "./support/web-pi.js";
import { DEEPSEEK_KEY, json } from "./support/web-services.js";

const SEARCH = { query: "tides" };
const stored = (key) => ({ deepseek: { type: "api_key", key } });

/** The sandbox's providers without `deepseek`, which is then not redirected. No model of it is ever asked. */
const directProviders = ({ model }) => ({
  providers: {
    gateway: { baseUrl: model.baseUrl, apiKey: "k", api: "openai-completions", models: [{ id: "gpt-5.5" }] },
  },
});

async function status(pi) {
  const { events } = await pi.prompt([], "/deepseek-tools");
  return JSON.stringify(events);
}

test("the tools are off until the user names them, and a project cannot", async (t) => {
  const files = { ".pi/settings.json": { deepseekTools: { web: "deepseek" } } };
  const pi = await webPiFor(t, { options: { WEB: "" }, files, args: ["--approve"] });
  assert.deepEqual(await pi.offered(), []);
  assert.match(pi.notices.join(), /web is ignored in a project's settings/);
});

test("with the tools off, Pi loads neither their code nor another host's", async (t) => {
  const copy = mkdtempSync(join(tmpdir(), "pi-deepseek-tools-copy-"));
  t.after(() => rmSync(copy, { recursive: true }));
  const filter = (path) => !/js[\\/](web|dsh|opencode|host-|pi[\\/]web-)/.test(path);
  for (const name of readdirSync(PACKAGE).filter((name) => /^(js|index\.js|package\.json)$|\.node$/.test(name))) {
    cpSync(join(PACKAGE, name), join(copy, name), { recursive: true, filter });
  }
  const pi = await webPiFor(t, { options: { WEB: "" }, extensions: [copy] });
  assert.deepEqual(pi.notices, []);
  assert.match(await status(pi), /PI_DEEPSEEK_TOOLS_WEB names no service/);
});

test("a bad base URL, a switch and another extension's name each take away only their own tools", async (t) => {
  const pi = await webPiFor(t, {
    options: { WEB: " Zhihu , DEEPSEEK", DEEPSEEK_BASE_URL: "127.0.0.1", ZHIHU_ENABLE_ZHIDA: "no" },
    tools: [{ name: "zhihu_search", parameters: { type: "object" } }],
  });
  assert.deepEqual((await pi.offered()).sort(), ["zhihu_global_search", "zhihu_search"]);
  assert.equal((await pi.use("zhihu_search", SEARCH)).text, JSON.stringify(SEARCH));
  assert.match(pi.notices.join("\n"), /DEEPSEEK_BASE_URL must be an HTTPS URL.*\n.*zhihu_search is skipped/);
  await pi.reload();
  assert.equal((await pi.use("zhihu_global_search", SEARCH)).isError, false);
});

test("the stored key is read on every call, and with none the call says how to set one", async (t) => {
  const env = { DEEPSEEK_API_KEY: "", ZHIHU_ACCESS_SECRET: "" };
  const pi = await webPiFor(t, { env, agentFiles: (sandbox) => ({ "models.json": directProviders(sandbox) }) });
  for (const [tool, advice] of [
    ["deepseek_search", /DEEPSEEK_API_KEY.*\/login/],
    ["zhihu_search", /ZHIHU_ACCESS_SECRET/],
  ]) {
    const { text, isError, sent } = await pi.use(tool, SEARCH);
    assert.deepEqual([isError, sent], [true, []]);
    assert.match(text, advice);
  }
  for (const key of [DEEPSEEK_KEY, "sk-second"]) {
    writeFiles(pi.sandbox.agentDir, { "auth.json": stored(key) });
    assert.equal((await pi.use("deepseek_search", SEARCH)).sent[0].key, key);
  }
});

test("a gateway's key and the opencode-go key are never sent", async (t) => {
  // The sandbox redirects `deepseek`, and gives `opencode-go` the key "test-key".
  const env = { DEEPSEEK_API_KEY: "sk-gateway", ZHIHU_ACCESS_SECRET: "test-key" };
  const pi = await webPiFor(t, { env, agentFiles: { "auth.json": stored("sk-gateway") } });
  for (const [tool, cause] of [
    ["deepseek_search", /gateway/],
    ["zhihu_search", /opencode-go/],
  ]) {
    const { text, sent } = await pi.use(tool, SEARCH);
    assert.deepEqual(sent, []);
    assert.match(text, cause);
  }
});

test("the status shows each key's source and counts only billed calls", async (t) => {
  const options = { DEEPSEEK_API_KEY_ENV: "MY_KEY" };
  const pi = await webPiFor(t, { options, env: { MY_KEY: DEEPSEEK_KEY, DEEPSEEK_API_KEY: "sk-weaker" } });
  await pi.use("deepseek_search", SEARCH);
  await pi.use("deepseek_search", SEARCH);
  await pi.use("deepseek_search", { query: "none" }, [json({ results: [] })]);
  await pi.use("zhihu_zhida", { question: "茶?" });
  const report = await status(pi);
  assert.match(report, /key from MY_KEY.*key from ZHIHU_ACCESS_SECRET/);
  assert.match(report, /2 billed|billed\D{0,20}2\b/i);
  assert.doesNotMatch(report, /wxyz|qrst/);
});
