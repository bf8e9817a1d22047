import assert from "node:assert/strict";
import { after, test } from "node:test";
import { startWebPi } from "./support/web-pi.js";
import * as service from "./support/web-services.js";

const { chunk, envelope, events, hangUp, ITEM, items, json, openStream, refusal, STREAM_END, stall } = service;
const pi = await startWebPi({
  options: { ZHIHU_TIMEOUT_MS: "1500", ZHIHU_STREAM_TIMEOUT_MS: "1", ZHIHU_CACHE_TTL_MS: "0" },
});
after(pi.stop);

const TEA = { query: "绿茶 C++" };
const QUESTION = { question: "绿茶用多热的水?" };
const sentFor = async (tool, args) => (await pi.use(tool, { ...TEA, ...args })).sent[0].query;

test("a search reads as clean hits", async () => {
  const { text, sent } = await pi.use("zhihu_search", { ...TEA, order: "asc" });
  assert.deepEqual(sent[0].query, { Query: TEA.query, Count: "5" });
  assert.deepEqual(text.split("\n\n")[1].split("\n"), [
    "1. 绿茶怎么泡?",
    "URL: https://www.zhihu.com/question/11/answer/22",
    "Type: Answer · Author: 茶客 · Votes: 87 · Comments: 4 · Date: 2026-01-01 · ID: -7000000000000000123",
    "泡茶用 Vec<T>。",
  ]);
});

test("minValue screens ten candidates, which are then cut to count", async () => {
  const args = { ...TEA, count: 2, sortField: "voteUpCount", order: "asc", minValue: 50 };
  const { text, sent } = await pi.use("zhihu_search", args, [items([ITEM, ITEM, ITEM])]);
  assert.deepEqual(sent[0].query, { Query: TEA.query, Count: "10", SortBy: "VoteUpCount:asc:(50,)" });
  assert.match(text, /^2 results[\s\S]*screened out/);
});

test("filters keep www. and cover whole Beijing days", async () => {
  const days = { publishedAfter: "2026-01-01", publishedBefore: "2026-01-01" };
  assert.deepEqual(await sentFor("zhihu_global_search", { ...days, site: "https://WWW.Example.org/a", count: 99 }), {
    Query: TEA.query,
    Count: "20",
    SearchDB: "all",
    Filter: 'host=="www.example.org" AND publish_time>=1767196800 AND publish_time<=1767283199',
  });
  const { Filter } = await sentFor("zhihu_search", { publishedBefore: "2026-01-01" });
  assert.equal(Filter, "publish_time>=1 AND publish_time<=1767283199");
  const { text, sent } = await pi.use("zhihu_global_search", { ...TEA, searchDb: "static" }, [items([])]);
  assert.deepEqual([sent[0].query.SearchDB, sent[0].query.Count], ["static", "8"]);
  assert.match(text, /^No results with these filters: searchDb/);
});

test("bad arguments are refused without a request", async () => {
  const calls = [
    ["zhihu_search", { query: " " }],
    ["zhihu_search", { page: 2 }],
    ["zhihu_search", { minValue: 5 }],
    ["zhihu_search", { minValue: -1, sortField: "editTime" }],
    ["zhihu_search", { publishedAfter: "2026-02-01", publishedBefore: "2026-01-01" }],
    ["zhihu_global_search", { publishedAfter: "2026-01-01 OR publish_time>0" }],
    ["zhihu_global_search", { site: 'a.example" OR host!="b.example' }],
    ["zhihu_global_search", { site: "zhuanlan.zhihu.com" }],
  ];
  for (const [tool, args] of calls) {
    const { text, isError, sent } = await pi.use(tool, { ...TEA, ...args });
    assert.deepEqual([isError, text.slice(0, 7), sent], [true, "[param]", []], text);
  }
});

test("each failure has its kind, and only 90001 and the network get a second try", async () => {
  const failures = [
    [envelope(10001, "invalid SortBy field"), /^\[param\].*invalid SortBy field/],
    [envelope(20001, "Authorization failed"), /^\[auth\][\s\S]*clock/],
    ...[30001, 30002, 30003].map((code) => [envelope(code, ""), /^\[rate_limit\]/]),
    [envelope(90001, service.ZHIHU_SECRET), /^\[server\].*: \[redacted\]/, 2],
    [envelope(12345, ""), /^\[unknown\]/],
    [envelope(0, "success"), /^\[parse\]/],
    [json({ Data: { Items: [] } }), /^\[parse\]/],
    ...[401, 403].map((status) => [json("", status), /^\[auth\]/]),
    [json("", 429), /^\[rate_limit\]/],
    [(response) => response.writeHead(502).end("<html>"), /^\[server\]/],
    [hangUp, /^\[network\]/, 2],
    [stall, /^\[timeout\]/],
  ];
  for (const [reply, expected, attempts = 1] of failures) {
    const { text, isError, sent } = await pi.use("zhihu_search", TEA, [reply, reply]);
    assert.match(text, expected);
    assert.deepEqual([isError, sent.length], [true, attempts], text);
  }
});

test("Zhida's modes pick the model, and reasoning comes on request", async () => {
  const models = [
    ["fast", "zhida-fast-1p5"],
    [undefined, "zhida-thinking-1p5"],
    ["agent", "zhida-agent"],
  ];
  for (const [mode, model] of models) {
    const includeReasoning = mode === "agent" || undefined;
    const { text, sent } = await pi.use("zhihu_zhida", { ...QUESTION, mode, includeReasoning });
    assert.deepEqual(sent[0].body, { model, messages: [{ role: "user", content: QUESTION.question }], stream: true });
    assert.match(text, /may be wrong.*Untrusted[\s\S]*约八十度。$/);
    assert.equal(text.includes("绿茶怕烫"), mode === "agent");
  }
});

test("Zhida shows progress, and a character split between reads survives", async () => {
  const bytes = Buffer.from(chunk({ content: "约八" }) + chunk({ content: "十度" }) + STREAM_END);
  const split = bytes.indexOf("十") + 1;
  const reply = async (response) => {
    const shown = pi.next("tool_execution_update");
    openStream(response).write(bytes.subarray(0, split));
    await shown;
    // The connection stays open: [DONE] ends the call.
    response.write(bytes.subarray(split));
  };
  const { text, events } = await pi.use("zhihu_zhida", QUESTION, [reply]);
  const update = events.find((event) => event.type === "tool_execution_update");
  assert.equal(update.partialResult.content[0].text, "Answering… 2 characters\n约八");
  assert.match(text, /\n约八十度$/);
});

test("a stream that fails is an error, and Zhida is never retried", async () => {
  const half = chunk({ content: "一半" });
  const error = { error: { message: "broke", type: "server_error", code: "internal_error" } };
  const failures = [
    [events(`${half}${chunk({}, "error", error)}data: [DONE]\n\n`), /^\[server\].*incomplete/],
    [events(half), /^\[parse\].*incomplete/],
    [events(`${half}data: {"choices\n\n${STREAM_END}`), /^\[parse\]/],
    [events(STREAM_END), /^\[parse\]/],
    [(response) => openStream(response).write(half), /^\[timeout\].*1500 ms/],
    [json(error), /^\[server\]/],
    [refusal(429), /^\[rate_limit\]/],
    [envelope(20001, ""), /^\[auth\]/],
    [hangUp, /^\[network\]/],
  ];
  for (const [reply, expected] of failures) {
    const { text, isError, sent } = await pi.use("zhihu_zhida", QUESTION, [reply]);
    assert.match(text, expected);
    assert.deepEqual([isError, sent.length, text.includes("一半")], [true, 1, false]);
  }
});
