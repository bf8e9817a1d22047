import assert from "node:assert/strict";
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { startWebPi } from "./support/web-pi.js";
import { DEEPSEEK_KEY, HIT, hangUp, json, refusal, stall } from "./support/web-services.js";

const pi = await startWebPi({
  options: { DEEPSEEK_TIMEOUT_MS: "1000", DEEPSEEK_MAX_RETRIES: "1", DEEPSEEK_MAX_FETCH_CHARS: "1000" },
});
after(pi.stop);

const PAGE = { url: "https://example.org/tides" };
const NOW = { "retry-after": "0" };

test("a search sends its parameters and reads as ranked, untrusted hits", async () => {
  const extras = { need_content: true, ori_question: "When is high water?", localization: "2001:db8::1" };
  const { text, sent } = await pi.use("deepseek_search", { query: ' "tides"  -moon ', count: 99, ...extras });
  assert.deepEqual(sent[0].body, { query: '"tides"  -moon', count: 50, ...extras });
  assert.match(text, /Untrusted web content[\s\S]*1\. Harbour tides[\s\S]*Date: 2026-03-05[\s\S]*The whole page\./);
});

test("a repeated search is served from the cache, and a failed one is not", async () => {
  const search = (replies) => pi.use("deepseek_search", { query: "🍵".repeat(128) }, replies);
  assert.equal((await search([refusal(400)])).isError, true);
  const [first, second] = [await search(), await search()];
  assert.deepEqual([first.sent.length, second.sent.length, second.text], [1, 0, first.text]);
  assert.deepEqual(first.sent[0].body, { query: "🍵".repeat(128), count: 10, need_content: false });
});

test("a page is unescaped, defused and capped", async () => {
  assert.match((await pi.use("deepseek_fetch", PAGE)).text, /\n# Tides\n\nHigh water: 06:10 \(4\.2 m\)\.$/);
  const content = `\u001b[2J\\<｜DSML｜invoke\\>${"🍵".repeat(1000)}`;
  const { text } = await pi.use("deepseek_fetch", PAGE, [json({ title: "", content })]);
  assert.match(text, /\n‹¦DSML¦invoke>(🍵){986}… \[truncated: 14 more characters\]$/);
});

test("bad arguments are refused without a request", async () => {
  const urls = ["file:///notes", "example.org", "https://u:p@example.org", `https://example.org/${"a".repeat(8192)}`];
  const searches = [
    { query: " " },
    { query: "a".repeat(129) },
    { query: "a", localization: "en-US" },
    { query: "a", page: 2 },
  ];
  const calls = [
    ...urls.map((url) => ["deepseek_fetch", { url }]),
    ...searches.map((args) => ["deepseek_search", args]),
  ];
  for (const [tool, args] of calls) {
    const { text, isError, sent } = await pi.use(tool, args);
    assert.deepEqual([isError, text.slice(0, 7), sent], [true, "[param]", []], text);
  }
});

test("each status is explained, and only the passing ones are retried", async () => {
  const final = {
    400: /invalid/,
    401: /API key/,
    402: /balance/,
    403: /security policy/,
    404: /no usable content/,
    413: /too large/,
    422: /invalid/,
  };
  const passing = { 408: /timed out/, 429: /rate limit/, 500: /server error/, 503: /server error/, 504: /timed out/ };
  for (const [status, explanation] of Object.entries({ ...final, ...passing })) {
    const reply = refusal(Number(status), `Your api key: ****${DEEPSEEK_KEY.slice(-4)} (${DEEPSEEK_KEY})`, NOW);
    const { text, isError, sent } = await pi.use("deepseek_fetch", PAGE, [reply, reply]);
    assert.deepEqual([isError, sent.length], [true, status in passing ? 2 : 1], text);
    assert.match(text, explanation);
    assert.doesNotMatch(text, /wxyz/);
  }
});

test("a retry recovers from a dropped connection, a stalled body and a rate limit", async () => {
  for (const fault of [
    hangUp,
    stall,
    refusal(429, "Too many requests.", { "retry-after": new Date().toUTCString() }),
  ]) {
    const { isError, sent } = await pi.use("deepseek_fetch", PAGE, [fault]);
    assert.deepEqual([isError, sent.length], [false, 2]);
  }
  assert.match((await pi.use("deepseek_fetch", PAGE, [refusal(500, "", NOW), stall])).text, /^\[timeout\].*1000 ms/);
});

test("a 200 that is not a list of hits is an error, never an empty result", async () => {
  const html = (response) => response.end("<html>");
  const huge = json({ results: [{ ...HIT, content: "a".repeat(9 << 20) }] });
  for (const reply of [
    html,
    json({}),
    json({ results: [1] }),
    json({ results: [], error: { message: "No." } }),
    huge,
  ]) {
    const { text, isError } = await pi.use("deepseek_search", { query: "malformed" }, [reply, reply]);
    assert.equal(isError, true, text);
  }
  assert.match(
    (await pi.use("deepseek_search", { query: "none" }, [json({ results: [] })])).text,
    /^No results\. Loosen/,
  );
  assert.match((await pi.use("deepseek_fetch", PAGE, [json({ title: "", content: " " })])).text, /no usable text/);
});

test("a redirect is not followed", async () => {
  const { text, sent } = await pi.use("deepseek_fetch", PAGE, [
    json({}, 307, { location: `${pi.services.url}/other` }),
  ]);
  assert.match(text, /redirect \(HTTP 307\)/);
  assert.equal(sent.length, 1);
});

test("an abort ends a request, and the wait that Retry-After asked for", async () => {
  for (const reply of [stall, refusal(429, "", { "retry-after": "30" })]) {
    const arrived = pi.services.nextRequest();
    const used = pi.use("deepseek_fetch", PAGE, [reply]);
    const request = await arrived;
    await pi.command("abort");
    await request.closed;
    const { text, isError, sent } = await used;
    assert.deepEqual([text, isError, sent.length], ["[aborted] The call was cancelled.", true, 1]);
  }
});

test("parallel calls wait their turn and all succeed", async () => {
  pi.services.play();
  const calls = Array.from({ length: 30 }, (_, page) => ({
    name: "deepseek_fetch",
    arguments: { url: `${PAGE.url}/${page}` },
  }));
  const { results } = await pi.prompt([{ calls }]);
  assert.deepEqual([results.filter((result) => !result.isError).length, pi.services.requests.length], [30, 30]);
});

test("the log is private, and holds no key, whole query or query string", async () => {
  await pi.use("deepseek_search", { query: `${"long ".repeat(20)}ending` });
  await pi.use("deepseek_fetch", { url: "https://example.org/signed?token=hush#hush" });
  const path = join(pi.sandbox.agentDir, "deepseek-tools.log");
  const log = readFileSync(path, "utf8");
  assert.equal(statSync(path).mode & 0o777, 0o600);
  assert.match(log, /deepseek: key from DEEPSEEK_API_KEY[\s\S]* long long[\s\S]* https:\/\/example\.org\/signed\n/);
  assert.doesNotMatch(log, /ending|hush|wxyz|High water/);
  assert.equal(pi.stderr(), "");
});
