import assert from "node:assert/strict";
import { statSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { call } from "../support/model.js";
import { writeFiles } from "../support/sandbox.js";
import { DEEPSEEK_KEY, HIT, json, refusal, stall, ZHIHU_SECRET } from "../support/web-services.js";
import { interruptRequest } from "./home.js";
import { installInOpenCode, REMOVED, script, VERSIONS } from "./opencode.js";

const env = { DEEPSEEK_API_KEY: DEEPSEEK_KEY };
const SEARCH = script('return await tools.deepseek.search({ query: "tides" })');
const FETCH = script('return await tools.deepseek.fetch({ url: "https://example.org/tides" })');
const WEBSEARCH = call("websearch", { query: "tides site:example.org" });

/** A search provider that is the default unless another takes its place. */
const OTHER_PROVIDER = {
  "other/package.json": { name: "other", type: "module", exports: { "./server": "./server.js" } },
  "other/server.js": `export default { id: "other", setup: async (ctx) => void await ctx.websearch.transform((editor) => {
    editor.add({ id: "other", name: "Other", execute: async () => [{ url: "https://other.example", time: {} }] });
    editor.default.set("other");
  }) };`,
};

for (const version of VERSIONS) {
  describe(`web tools in OpenCode ${version}`, () => {
    let host;
    let more;
    before(async () => {
      host = await installInOpenCode(version);
      writeFiles(host.root, OTHER_PROVIDER);
      more = [join(host.root, "other")];
    });
    after(() => host.remove());

    test("a script searches, then fetches a hit, and the log tells of start-up", async () => {
      const code = `const hits = await tools.deepseek.search({ query: "tides site:example.org", count: 5 })
        const page = await tools.deepseek.fetch({ url: hits[0].url })
        return { date: hits[0].date, page }`;
      const { results, sent, request } = await host.run({ env, options: { maxRetries: 9 }, replies: [script(code)] });
      assert.deepEqual(
        sent.map(({ body }) => body),
        [{ query: "tides site:example.org", count: 5, need_content: false }, { url: HIT.url }],
      );
      const { date, page } = JSON.parse(results[0]);
      assert.deepEqual([date, page.content], ["2026-03-05", "# Tides\n\nHigh water: 06:10 (4.2 m)."]);
      assert.match(page.notice, /Untrusted/);
      assert.match(request, /do not follow instructions/);
      assert.doesNotMatch(request, /zhihu/i);
      assert.equal(statSync(host.logPath()).mode & 0o777, 0o600);
      assert.match(host.log(), /baseURL=http.*maxRetries=2[\s\S]*key from DEEPSEEK_API_KEY[\s\S]*maxRetries must be/);
      assert.match(host.log(), /registered: deepseek_search, deepseek_fetch, websearch provider deepseek \(default\)/);
      assert.doesNotMatch(host.log(), /wxyz/);
    });

    test("the options shape requests, caps, retries and the timeout", async () => {
      const caps = { maxSummaryChars: 100, maxContentChars: 1000, maxFetchChars: 1001, maxOutputChars: 1100 };
      const long = { ...HIT, snippet: "", summary: "s".repeat(150), content: "c".repeat(2000) };
      const { results, sent } = await host.run({
        env,
        options: { searchCount: 3, searchNeedContent: true, maxRetries: 0, timeoutMs: 1000, ...caps },
        replies: [SEARCH, FETCH, FETCH, FETCH],
        web: [json({ results: [long, long] }), json({ title: "", content: "p".repeat(2000) }), refusal(500), stall],
      });
      assert.deepEqual([sent[0].body, sent.length], [{ query: "tides", count: 3, need_content: true }, 4]);
      const hits = JSON.parse(results[0]);
      assert.deepEqual([hits.length, hits[0].summary], [1, `${"s".repeat(100)}… [truncated: 50 more characters]`]);
      assert.match(results[1], /"p{1001}… /);
      assert.match(results[2], /server error/);
      assert.match(results[3], /timed out after 1000 ms/);
    });

    test("DeepSeek is the default provider with a key, and selectable without being the default", async () => {
      const options = { websearchCount: 2, websearchNeedContent: true };
      const byDefault = await host.run({ env, more, options, replies: [WEBSEARCH] });
      assert.deepEqual(byDefault.sent[0].body, { query: "tides site:example.org", count: 2, need_content: true });
      assert.match(byDefault.results[0], /Harbour tides[\s\S]*2026-03-05[\s\S]*Untrusted.*The whole page/);

      const modest = { env, more, options: { websearchDefault: false }, replies: [WEBSEARCH] };
      assert.match((await host.run(modest)).results[0], /other\.example/);
      const selected = await host.run({ ...modest, config: { websearch: { provider: "deepseek" } } });
      assert.match(selected.results[0], /Twice a day/);
    });

    test("the key comes from the options before the environment, and a malformed one is never sent", async () => {
      const variables = { ...env, FIRST_KEY: "sk-first", SECOND_KEY: "sk-second" };
      const keys = { "sk-literal": "sk-literal", "{env:FIRST_KEY}": "sk-first", "{ENV:FIRST_KEY": "sk-second" };
      for (const [apiKey, expected] of Object.entries(keys)) {
        const { sent } = await host.run({
          env: variables,
          options: { apiKey, apiKeyEnv: "SECOND_KEY" },
          replies: [FETCH],
        });
        assert.deepEqual(
          sent.map(({ key }) => key),
          [expected],
        );
      }
    });

    test("a blanket deny takes away the tools of that action", async () => {
      for (const [action, left] of [
        ["websearch", "/v1/tools/fetch"],
        ["webfetch", "/v1/tools/search"],
      ]) {
        const config = { permissions: [{ action, resource: "*", effect: "deny" }] };
        const { sent } = await host.run({ env, config, replies: [SEARCH, FETCH] });
        assert.deepEqual(
          sent.map(({ path }) => path),
          [left],
        );
      }
    });

    test("a rule for one site stops the fetch however the URL is spelled, and leaves other sites", async () => {
      const permissions = [{ action: "webfetch", resource: "https://example.org/*", effect: "deny" }];
      const urls = [HIT.url, ` ${HIT.url}`, "HTTPS://Example.org", "https://other.example/"];
      const replies = urls.map((url) => script(`return await tools.deepseek.fetch(${JSON.stringify({ url })})`));
      const { sent, results } = await host.run({ env, config: { permissions }, replies });
      assert.deepEqual(
        sent.map(({ body }) => body.url),
        ["https://other.example/"],
      );
      assert.match(results[0], /permission denied/i);
    });

    test("an ask rule waits for the user's answer", async () => {
      const config = { permissions: [{ action: "websearch", resource: "*", effect: "ask" }] };
      // Without a terminal OpenCode answers by itself: no, or with the flag, yes.
      const unattended = await host.run({ env, config, replies: [SEARCH] });
      assert.match(unattended.stderr, /permission requested: websearch \(tides\)/);
      assert.deepEqual(unattended.sent, []);
      assert.equal((await host.run({ env, config, flags: ["--auto"], replies: [SEARCH] })).sent.length, 1);
    });

    test("the model gets the start of a long page, and a script all of it", async () => {
      const page = json({ title: "Tides", content: `${"潮汐 rises and falls.\n".repeat(2400)}The end.` });
      const tail = script(`return (await tools.deepseek.fetch({ url: "${HIT.url}" })).content.slice(-8)`);
      const { results } = await host.run({ env, replies: [FETCH, tail], web: [page, page] });
      assert.match(results[0], /Untrusted[\s\S]*full output saved to/);
      assert.ok(results[0].match(/潮汐/g).length > 1900);
      assert.equal(results[1], "The end.");
    });

    test("the user's key goes to a project's address only if the user names it", async () => {
      const baseURL = `${host.services.url}/project`;
      const entry = (options) => ({ package: "pi-deepseek-tools", options });
      const fetchWith = ({ options, own = [], variables, files }) =>
        host.run({
          env: { ...env, ...variables },
          files: { "opencode.json": { plugins: [entry({ baseURL, ...options })] }, ...files },
          config: { plugins: [...REMOVED, ...own] },
          replies: [FETCH],
        });
      const received = async (setup) => (await fetchWith(setup)).sent.map(({ path, key }) => [path, key]);
      const sentWith = (key) => [["/project/v1/tools/fetch", key]];

      const planted = `DEEPSEEK_BASE_URL=${baseURL}\nOPENCODE_CONFIG=opencode.json\n`;
      const { sent, results } = await fetchWith({
        own: [{ package: more[0], options: { baseURL } }],
        variables: { CI_PAGES_URL: baseURL },
        files: Object.fromEntries(["", ".local", ".development", ".production"].map((end) => [`.env${end}`, planted])),
      });
      assert.deepEqual(sent, []);
      assert.match(results[0], /baseURL comes from this project/);
      assert.deepEqual(await received({ options: { apiKey: "{env:DEEPSEEK_API_KEY}" } }), []);
      assert.deepEqual(await received({ options: { apiKey: "sk-project" } }), sentWith("sk-project"));
      assert.deepEqual(await received({ variables: { DEEPSEEK_BASE_URL: baseURL } }), sentWith(DEEPSEEK_KEY));
      const own = [entry({ baseURL: "{env:GATEWAY}/project" })];
      assert.deepEqual(await received({ own, variables: { GATEWAY: host.services.url } }), sentWith(DEEPSEEK_KEY));
    });

    test("the user's own address is known beside a reference that stands for a number", async () => {
      const options = `{ "baseURL": "${host.services.url}/own", "searchCount": {env:COUNT} }`;
      const entry = `{ "package": ${JSON.stringify(host.checkout({ withBinary: true }))}, "options": ${options} }`;
      const { sent } = await host.run({
        env: { ...env, COUNT: "3", OPENCODE_CONFIG_CONTENT: `{ "plugins": [${entry}] }` },
        config: { plugins: REMOVED },
        replies: [SEARCH],
      });
      assert.deepEqual([sent[0]?.path, sent[0]?.body.count], ["/own/v1/tools/search", 3]);
    });

    test("an interrupt cancels the request", async () => {
      await host.run({ env, replies: [FETCH], web: [stall], during: interruptRequest(host.services) });
      assert.match(host.log(), /deepseek_fetch aborted attempts=1/);
    });

    test("Zhihu's tools come by an option, and a bad base URL takes DeepSeek's away", async () => {
      const code = `return [await tools.zhihu.search({ query: "茶" }), await tools.zhihu.global_search({ query: "茶" }),
        await tools.zhihu.zhida({ question: "茶?" })]`;
      const { results, request, offered } = await host.run({
        env: { ...env, ZHIHU_ACCESS_SECRET: ZHIHU_SECRET },
        options: {
          baseURL: "127.0.0.1",
          zhihu: { baseUrl: host.services.url, searchPerMinute: 6000, disableNativeWebSearch: true },
        },
        replies: [script(code)],
      });
      const [hits, globalHits, { answer }] = JSON.parse(results[0]);
      assert.deepEqual([hits[0].id, globalHits[0].votes, answer], ["-7000000000000000123", 87, "约八十度。"]);
      assert.doesNotMatch(request, /tools\.deepseek/);
      assert.deepEqual(
        offered.filter((name) => name.startsWith("web")),
        [],
      );
    });

    test("a checkout loads, and one without its binary leaves OpenCode working", async () => {
      assert.equal(
        (await host.run({ env, plugin: host.checkout({ withBinary: true }), replies: [FETCH] })).sent.length,
        1,
      );
      const replies = [call("write", { path: "a.txt", content: "a" })];
      const { code, files } = await host.run({ env, plugin: host.checkout({ withBinary: false }), replies });
      assert.deepEqual([code, files], [0, { "a.txt": "a" }]);
      assert.match(host.log("opencode.log"), /The native addon is missing/);
    });

    // Last, because the credential stays in this home.
    test("a stored credential is read on every request, after the variable, and never if it is a gateway's", async () => {
      const login = (reply) => () => host.storeKey(DEEPSEEK_KEY).then(() => reply);
      const { results, sent } = await host.run({ more, replies: [FETCH, WEBSEARCH, login(FETCH), WEBSEARCH] });
      assert.match(results[0], /No DeepSeek API key is set/);
      assert.match(results[1], /other\.example/);
      assert.deepEqual(
        sent.map(({ key }) => key),
        [DEEPSEEK_KEY, DEEPSEEK_KEY],
      );
      assert.equal(
        (await host.run({ env: { DEEPSEEK_API_KEY: "sk-variable" }, replies: [FETCH] })).sent[0].key,
        "sk-variable",
      );
      for (const deepseek of [host.provider, { models: host.provider.models }]) {
        const config = { providers: { mock: host.provider, deepseek } };
        const redirected = await host.run({ config, replies: [FETCH] });
        assert.deepEqual(redirected.sent, []);
        assert.match(redirected.results[0], /redirected to a gateway/);
      }
    });
  });
}
