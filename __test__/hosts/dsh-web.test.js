import assert from "node:assert/strict";
import { readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { call } from "../support/model.js";
import { readFiles } from "../support/sandbox.js";
import { DEEPSEEK_KEY, envelope, stall, ZHIHU_SECRET } from "../support/web-services.js";
import { installInDsh } from "./dsh.js";
import { interruptRequest } from "./home.js";

const host = await installInDsh();
after(host.remove);

const env = { ZHIHU_ACCESS_SECRET: ZHIHU_SECRET };
const SEARCH = call("zhihu_search", { query: "茶" });
const WEB_SEARCH = call("web_search", { queries: ["tides"] });
const logPath = join(host.dshHome, "logs/deepseek-tools.log");
const ours = (names) => names.filter((name) => /^(zhihu|deepseek)_/.test(name)).sort();

test("installing gives the Zhihu tools, and leaves the search provider alone", async () => {
  const replies = [
    SEARCH,
    SEARCH,
    call("zhihu_global_search", { query: "茶" }),
    call("zhihu_zhida", { question: "茶?" }),
    WEB_SEARCH,
  ];
  const { offered, results, sent, stderr } = await host.run({ env, replies });
  assert.deepEqual(ours(offered), ["zhihu_global_search", "zhihu_search", "zhihu_zhida"]);
  for (const result of results.slice(0, 3)) assert.match(result, /Untrusted[\s\S]*泡茶用 Vec<T>/);
  assert.match(results[3], /约八十度/);
  assert.deepEqual(
    sent.map(({ path }) => path.split("/")[1]),
    ["api", "api", "v1", "built-in"],
  );
  assert.equal(stderr, "");
  assert.equal(statSync(logPath).mode & 0o777, 0o600);
});

test("the core checks the arguments, and a script gets a failure as data", async () => {
  const wrong = [
    {},
    '{"query": "茶',
    { query: "茶", count: "3" },
    { query: "茶", page: 2 },
    { query: "茶", sortField: "likes" },
  ];
  const { results, sent } = await host.run({ env, replies: wrong.map((args) => call("zhihu_search", args)) });
  assert.deepEqual([results.map((result) => result.slice(0, 14)), sent], [wrong.map(() => "Error: [param]"), []]);

  const code =
    'const a = await tools.zhihu_search({ query: "a" }), b = await tools.zhihu_search({ query: "b" }); return a.error.kind + " " + b.data[0].votes';
  const scripted = await host.run({
    env: { ...env, DSH_TOOLS_MODE: "code" },
    replies: [call("run_code", { code, description: "Search twice" })],
    web: [envelope(30001, "rate limit exceeded")],
  });
  assert.match(scripted.results[0], /rate_limit 87/);
});

test("the secret comes from the store or a .env file, as the docs say, and reaches no other file", async (t) => {
  const [store, dotenv] = [".credentials.yaml", ".env"].map((name) => join(host.dshHome, name));
  t.after(() => [store, dotenv].map((path) => rmSync(path, { force: true })));
  const missing = await host.run({ replies: [SEARCH] });
  assert.deepEqual(missing.sent, []);
  assert.match(missing.results[0], /set ZHIHU_ACCESS_SECRET.*credential store/);

  writeFileSync(dotenv, "ZHIHU_ACCESS_SECRET=from-dotenv\n", { mode: 0o600 });
  // DSH watches the store, so the model searches until the new secret shows.
  const searchUntilStored = () => {
    if (host.services.requests.length === 1)
      writeFileSync(store, `ZHIHU_ACCESS_SECRET: "${ZHIHU_SECRET}"\n`, { mode: 0o600 });
    if (host.services.requests.at(-1).key === ZHIHU_SECRET) return { text: "Done." };
    host.model.script.push(searchUntilStored);
    return SEARCH;
  };
  const { sent } = await host.run({ config: { searchPerMinute: 300 }, replies: [SEARCH, searchUntilStored] });
  assert.deepEqual([sent[0].key, sent.at(-1).key], ["from-dotenv", ZHIHU_SECRET]);
  const holders = Object.entries(readFiles(host.dshHome)).filter(([, text]) => text.includes(ZHIHU_SECRET));
  assert.deepEqual(
    holders.map(([path]) => path),
    [".credentials.yaml"],
  );
});

test("the options pick the secret, the tools and the timeout, and a bad one is named", async () => {
  const config = {
    accessSecretRef: "MY_SECRET",
    enableZhida: false,
    enableGlobalSearch: false,
    timeoutMs: 500,
    cacheTtlMs: -1,
    disableNativeWebSearch: true,
  };
  const { offered, request, results, sent, stderr } = await host.run({
    env: { MY_SECRET: "mine" },
    config,
    replies: [SEARCH, WEB_SEARCH],
    web: [stall],
  });
  assert.deepEqual([ours(offered), sent.map(({ key }) => key)], [["zhihu_search"], ["mine"]]);
  assert.doesNotMatch(request, /"web_search"|Use the web_search/);
  assert.match(results.join("\n"), /timed out after 500 ms[\s\S]*web_search is switched off/);
  assert.match(stderr, /^pi-deepseek-tools: cacheTtlMs must be/);
});

test("DeepSeek's tools come by an option, and its provider only once selected", async () => {
  const config = { deepseek: { baseURL: host.services.url } };
  const replies = [
    call("deepseek_search", { query: "a" }),
    call("deepseek_fetch", { url: "https://example.org" }),
    WEB_SEARCH,
  ];
  const { results, sent } = await host.run({ config, replies });
  assert.match(results.join("\n"), /Date: 2026-03-05[\s\S]*High water: 06:10/);
  assert.deepEqual([sent[0].key, sent[2].path.split("/")[1]], [DEEPSEEK_KEY, "built-in"]);

  const rows = [{ id: "web", config: { searchProvider: "deepseek-tools" } }];
  const selected = await host.run({ config, rows, replies: [WEB_SEARCH] });
  assert.equal(selected.sent[0].path, "/v1/tools/search");
  assert.match(selected.results[0], /Harbour tides[\s\S]*Untrusted/);
});

test("a gateway's key goes to no other host, unless an option names it", async () => {
  const baseURL = host.services.url.replace("127.0.0.1", "localhost");
  const replies = [call("deepseek_search", { query: "a" })];
  const redirected = {
    env: { DEEPSEEK_BASE_URL: host.model.baseUrl.replace("127.0.0.1", "localhost") },
    rows: [{ id: "llm-deepseek", config: { baseURL: host.model.baseUrl } }],
  };
  for (const route of [{}, redirected]) {
    const { sent, results } = await host.run({ ...route, config: { deepseek: { baseURL } }, replies });
    assert.deepEqual(sent, []);
    assert.match(results[0], /redirected to a gateway/);
  }
  const named = await host.run({ config: { deepseek: { baseURL, apiKey: "{env:DEEPSEEK_API_KEY}" } }, replies });
  assert.equal(named.sent[0].key, DEEPSEEK_KEY);
});

test("an interrupt cancels the request", async () => {
  await host.run({ env, replies: [SEARCH], web: [stall], during: interruptRequest(host.services) });
  assert.match(readFileSync(logPath, "utf8"), /zhihu_search aborted attempts=1/);
});

// Last, because they take parts of the installed package away.
test("DSH loads none of the other hosts' code", async () => {
  for (const path of ["js/pi", "js/opencode", "js/opencode.js"])
    rmSync(join(host.installed, path), { recursive: true });
  assert.equal((await host.run({ env, replies: [SEARCH] })).sent.length, 1);
});

test("without the binary DSH starts, and says so once", async () => {
  for (const name of readdirSync(host.installed)) if (name.endsWith(".node")) rmSync(join(host.installed, name));
  const { code, stdout, stderr, offered } = await host.run({});
  assert.deepEqual([code, stdout.trim(), ours(offered)], [0, "Done.", []]);
  assert.match(stderr, /^pi-deepseek-tools: The native addon is missing.*\n$/);
});
