// What is particular to DSH. `parity.test.js` has what all hosts share.
import assert from "node:assert/strict";
import { once } from "node:events";
import { join } from "node:path";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { call } from "../support/model.js";
import { installInDsh, ROUTES } from "./dsh.js";
import { FILES, leak, leakedWrite } from "./parity-cases.js";

const host = await installInDsh("web");
const rows = [{ insert: [{ id: "tools-for-tests", name: join(import.meta.dirname, "dsh-tools.js") }] }];
let dsh = await host.serve({ rows });
after(() => dsh.stop().then(host.remove));

const prompt = (replies, more) => dsh.prompt({ files: FILES, replies, ...more });
async function restart(options) {
  const { stderr } = await dsh.stop();
  assert.equal(stderr, "");
  dsh = await host.serve(options);
}
const dataOf = (events, type) => events.filter((event) => event.type === type).map(({ data }) => data);
const shown = (events) =>
  dataOf(events, "assistant/chunk").flatMap(({ chunk }) => (chunk.type === "text-delta" ? chunk.text : []));
const stored = (events) => dataOf(events, "assistant/message").map(({ message }) => message.content);
const FOREIGN = call("write", { path: "new.txt", content: "new" });
const DEAD = { reasoning: "Hm." };
const BROKEN_OFF = { text: "Half an ans", error: "the worker went away" };
const OWN_ROUTE = { route: ROUTES["llm-deepseek"] };

test("by default only opencode-go is in scope, and the prompt gets no guidance", async () => {
  const { files, request } = await prompt([FOREIGN]);
  assert.deepEqual([files["new.txt"], request.includes("tool_selection")], ["new", false]);
  assert.deepEqual((await prompt([FOREIGN], OWN_ROUTE)).files, FILES);
});

test("a clean reply is stored as DSH would store it", async () => {
  const reply = {
    reasoning: "Look.",
    text: "\n\n",
    calls: [{ id: "c1", name: "read", arguments: { file_path: "a.txt" } }],
  };
  const replies = [reply, { text: "It is <b>short</b>, as 1 < 2." }];
  assert.deepEqual(stored((await prompt(replies)).events), stored((await prompt(replies, OWN_ROUTE)).events));
});

test("prose streams, markup is never shown, and no empty block is left in its place", async () => {
  const prose = "A long answer that arrives in more than one piece.";
  const { events } = await prompt([{ text: `\n${leakedWrite("one.txt")}` }, { text: prose }]);
  assert.deepEqual([shown(events).join(""), shown(events).length > 1], [prose, true]);
  assert.deepEqual(
    stored(events).map((blocks) => blocks.map(({ type }) => type)),
    [["tool-call"], ["text"]],
  );
});

test("a pattern that DeepSeek rejects is left out of the request, and still checked", async () => {
  const patterns = ({ requests }) => {
    const { parameters } = requests.at(-1).tools.find((tool) => tool.function.name === "label").function;
    return Object.values(parameters.properties).map(({ pattern }) => pattern);
  };
  const outcome = await prompt([call("label", { name: "a", tag: "" })]);
  assert.deepEqual([patterns(outcome), outcome.results], [["^[a-z]+$", undefined], ['{"name":"a"}']]);
  assert.deepEqual(patterns(await prompt([], OWN_ROUTE)), ["^[a-z]+$", "^[^:\\0]+$"]);
});

test("DSH's words for a repeated text and for a missing folder get hints", async () => {
  const { results } = await prompt([
    call("read", { file_path: "a.txt" }),
    call("edit", { file_path: "a.txt", old_string: "t", new_string: "T" }),
    call("grep", { pattern: "x", path: "src/sub" }),
    call("glob", { pattern: "*", path: "src/sub" }),
  ]);
  for (const result of results.slice(1)) assert.match(result, /^Error: [\s\S]*\n\nHint: /);
});

test("a leaked call to a web tool runs after prose, since it only reads", async () => {
  const { results } = await prompt([{ text: `Let me search.\n${leak("zhihu_search", { query: "茶" })}` }]);
  assert.match(results[0], /set ZHIHU_ACCESS_SECRET/);
});

test("a subagent's replies are repaired too", async () => {
  const task = call("subagent", { description: "Write", prompt: "Write it.", run_in_background: false });
  const { files, results } = await prompt([task, { text: leakedWrite("child.txt") }, { text: "Written." }]);
  assert.deepEqual([files["child.txt"], results.length], ["leaked", 1]);
});

test("a guard's stop is the turn's error, and the next message starts afresh", async () => {
  const { ending, sessionId } = await prompt([DEAD, DEAD, DEAD]);
  assert.match(ending.error.message, /cancelled the run/);
  assert.equal((await prompt([DEAD, FOREIGN], { sessionId })).files["new.txt"], "new");
});

test("a retry is logged as DSH's own are, so that its page drops the failed reply", async () => {
  const { events } = await prompt([DEAD, BROKEN_OFF]);
  const retries = dataOf(events, "llm/retry");
  assert.deepEqual(
    retries.map(({ failure }) => failure.message),
    ["dead-reply", BROKEN_OFF.error],
  );
  assert.deepEqual(
    dataOf(events, "llm/retry-started").map(({ retryId }) => retryId),
    retries.map(({ retryId }) => retryId),
  );
});

test("an exact repeat gets DSH's reminder and not ours too, and still ends", async () => {
  const { requests, results, ending } = await prompt(Array(30).fill(call("read", { file_path: "a.txt" })));
  assert.match(JSON.stringify(requests[3].messages), /You are repeating/);
  assert.equal(new Set(results.slice(0, 4)).size, 1);
  assert.match(ending.error.message, /cancelled the run/);
});

test("a runaway's stream is closed, and its reasoning is not replayed as the answer", async () => {
  let isClosed = false;
  async function* deltas() {
    try {
      yield { reasoning_content: "A private thought." };
      yield { content: "The plan is ready.\n" };
      for (;;) yield await sleep(1, { content: "I will check it again.\n".repeat(10) });
    } finally {
      isClosed = true;
    }
  }
  const { messages } = await prompt([{ deltas: deltas() }, () => sleep(200, { text: "Done." })]);
  const { content } = messages.find(({ role }) => role === "assistant");
  assert.deepEqual([isClosed, content.startsWith("The plan is ready.")], [true, true]);
});

test("nothing goes on after the user cancels", async () => {
  const streaming = new EventTarget();
  async function* deltas() {
    yield { content: `Next:\n${leakedWrite("no.txt")}` };
    streaming.dispatchEvent(new Event("begun"));
    for (;;) yield await sleep(50, {});
  }
  const begun = once(streaming, "begun");
  const whileRunning = (sessionId) => begun.then(() => dsh.request("session.cancel", { sessionId }));
  const { ending, requests, files } = await prompt([{ deltas: deltas() }], { whileRunning });
  assert.deepEqual([ending.kind, requests.length, files], ["aborted", 1, FILES]);
});

test("an error that a retry cannot mend is not retried", async () => {
  const { requests, ending } = await prompt([{ status: 401 }]);
  assert.deepEqual([requests.length, ending.error.code], [1, "AUTH"]);
  assert.equal((await prompt([{ status: 400 }])).requests.length, 1);
});

test("another plugin's cure for an error comes before our retry", async () => {
  const { requests, events } = await prompt([{ ...BROKEN_OFF, error: "use the spare" }]);
  assert.deepEqual([requests.length, dataOf(events, "llm/retry")], [2, []]);
});

test("a summary that is a leaked call is asked for again, through the other plugins", async () => {
  const { sessionId } = await prompt([{ text: Array.from({ length: 900 }, (_, n) => `word${n}`).join(" ") }]);
  await prompt([], { sessionId });
  host.model.play([{ text: leakedWrite("no.txt") }, { text: "Ada said to go on." }]);
  await dsh.request("commands/execute", { args: { agentId: sessionId, line: "/compact", images: [] } });
  const { request } = await prompt([], { sessionId });
  assert.deepEqual([request.includes("someone said to go on."), request.includes("DSML")], [true, false]);
});

test("after a restart, a conversation that holds our messages opens, and what it has shown is recalled", async () => {
  const files = { "sample.txt": leakedWrite("echo.txt") };
  const { sessionId } = await prompt([DEAD, DEAD, { text: "Now I will read:" }, call("read", { path: "sample.txt" })], {
    files,
  });
  await restart({ retryPolicy: { mode: "normal", maxRetries: 0 } });
  const outcome = await prompt([{ text: leakedWrite("echo.txt") }], { files, sessionId });
  assert.deepEqual([outcome.files, outcome.requests.length], [files, 2]);
});

test("with DSH's retries off, an error in mid-stream stands", async () => {
  const { requests, ending } = await prompt([BROKEN_OFF]);
  assert.deepEqual([requests.length, ending.kind], [1, "error"]);
});

test("a policy that always retries does not undo a guard's stop", async () => {
  await restart({ retryPolicy: { mode: "always" } });
  assert.equal((await prompt(Array(6).fill(DEAD))).requests.length, 3);
});

test("repair and the guards can be switched off", async () => {
  await restart({ config: { repairEnabled: false, runGuard: false } });
  const { files, requests } = await prompt([FOREIGN, DEAD]);
  assert.deepEqual([files, requests.length], [FILES, 2]);
});
