import assert from "node:assert/strict";
import { after, before, beforeEach, describe, test } from "node:test";
import { call } from "./support/model.js";
import { piFor, printPi, startPi } from "./support/pi.js";

const ANNOUNCEMENT = { text: "Now let me write the tests:" };
const PASSAGE = "Wait, I should think about this again. ";
const FAILING = call("read", { path: "missing.md" });
const NOTE = /same result 3 times in a row/;

const times = (count, reply) => Array.from({ length: count }, (_, index) => (reply.call ? reply(index) : reply));
const lastReply = (run) => run.messages.findLast(({ role }) => role === "assistant");
const sent = (run) => JSON.stringify(run.requests.at(-1).messages);

const endless = (field) => ({
  deltas: (async function* () {
    for (let count = 0; count < 1000; count++)
      yield await new Promise((resolve) => setImmediate(resolve, { [field]: PASSAGE.repeat(10) }));
  })(),
});

function assertGaveUp(run, requests, reason) {
  assert.equal(run.requests.length, requests);
  assert.equal(lastReply(run).stopReason, "error");
  assert.match(lastReply(run).errorMessage, reason);
}

function assertLeftAlone(run, requests) {
  assert.equal(run.requests.length, requests);
  assert.notEqual(lastReply(run).stopReason, "error");
  for (const { text } of run.results) assert.doesNotMatch(text, /same result/);
}

describe("in one Pi", () => {
  let pi;
  before(async () => {
    pi = await startPi();
  });
  after(() => pi.stop());
  beforeEach(() => pi.reset({ files: { "notes.md": "pears\n" } }));

  test("a dead reply is dropped and asked for again", async () => {
    const cutCall = '<｜DSML｜invoke name="write">\n<｜DSML｜parameter name="path" string="true">no';
    for (const dead of [{}, { reasoning: "Hm." }, { text: "</｜DSML｜invoke>\n" }, { text: cutCall }]) {
      const run = await pi.prompt([dead, dead, { text: "Pears." }]);
      assert.equal(lastReply(run).content[0].text, "Pears.");
      assert.deepEqual(run.requests, times(3, run.requests[0]));
    }
  });

  test("the third dead reply in a row ends the run, and the user can carry on", async () => {
    assertGaveUp(await pi.prompt(times(5, { reasoning: "Hm." })), 3, /3 replies in a row held no answer/);
    const next = await pi.prompt([{}, {}, call("ls", {}), {}, {}, { text: "Pears." }]);
    assertLeftAlone(next, 6);
    assert.doesNotMatch(sent(next), /Hm\./);
  });

  test("a length stop, an error and an abort are not retried", async () => {
    assertLeftAlone(await pi.prompt([{ reasoning: "Hm.", finish: "length" }]), 1);
    assert.equal((await pi.prompt([{ status: 400 }])).requests.length, 1);
    const aborted = await pi.prompt([() => pi.command("abort").then(() => ({}))]);
    assert.equal(lastReply(aborted).stopReason, "aborted");
    assert.equal(aborted.requests.length, 1);
  });

  test("an announced step gets one nudge", async () => {
    for (const reply of [ANNOUNCEMENT, { text: "现在让我来编写测试：" }]) {
      const run = await pi.prompt(times(3, reply));
      assertLeftAlone(run, 2);
      assert.match(JSON.stringify(run.requests[1].messages.at(-1)), /no tool call arrived.*grants no permission/);
    }
  });

  test("a question, an offer, a wait and a plan that was asked for get none", async () => {
    for (const text of ["Shall I write the tests?", "If you like, I'll add tests.", "Once you agree, I'll run it."]) {
      assertLeftAlone(await pi.prompt([{ text }]), 1);
    }
    assertLeftAlone(await pi.prompt([ANNOUNCEMENT], "Give me a plan first."), 1);
    await pi.reset({ active: [] });
    assertLeftAlone(await pi.prompt([ANNOUNCEMENT]), 1);
  });

  test("a failing call is noted the third time and ends the run the eighth", async () => {
    for (const reply of [
      FAILING,
      call("bash", { command: "seq 3000; exit 1" }),
      call("set_timeout", { command: "sleep 1" }),
      call("write", { path: "a.md" }),
      call("edit", { edits: '[{"oldText": "a", "newText": "b"}]' }),
      call("read", '{"path": "notes'),
    ]) {
      const run = await pi.prompt(times(12, reply));
      assertGaveUp(run, 8, /failed 7 times in a row/);
      const noted = run.results.map(({ text }) => NOTE.test(text));
      assert.deepEqual(noted, [false, false, true, false, false, false, false]);
    }
  });

  test("a succeeding call ends the run the twentieth time, in any order of keys", async () => {
    const spellings = [call("grep", { pattern: "pears", path: "." }), call("grep", { path: ".", pattern: "pears" })];
    const run = await pi.prompt(times(30, (index) => spellings[index % 2]));
    assertGaveUp(run, 20, /same result 19 times/);
    assert.match(run.results[2].text, /pears\n+\[Note: .*3 times in a row/);
  });

  test("a repeated batch and a cycle are loops too", async () => {
    const batch = { calls: [...FAILING.calls, ...call("ls", {}).calls] };
    assertGaveUp(await pi.prompt(times(12, batch)), 8, /failed 7 times/);
    const cycle = await pi.prompt(times(60, (index) => (index % 2 ? FAILING : call("ls", {}))));
    assertGaveUp(cycle, 40, /same result 19 times/);
    assert.equal(cycle.results.filter(({ text }) => /same result 10 times/.test(text)).length, 2);
  });

  test("a loop is counted from its start, after any amount of other work", async () => {
    for (const before of [14, 15, 16, 17]) {
      const work = times(before, (index) => call("ls", { limit: index + 1 }));
      assertGaveUp(await pi.prompt([...work, ...times(9, FAILING)]), before + 8, /failed 7 times/);
    }
  });

  test("a cycle is counted from its start too, with several calls in a reply", async () => {
    const list = (limit) => call("ls", { limit });
    const round = [list(1), list(2), list(3), { calls: [...list(4).calls, ...list(5).calls] }];
    const run = await pi.prompt(times(100, (index) => round[index % 4]));
    assertGaveUp(run, 80, /same result 19 times/);
  });

  test("changing results, waiting and progress between repeats are left alone", async () => {
    for (const reply of [
      call("bash", { command: "echo x >> count; wc -l < count; exit 1" }),
      call("bash", { command: "rm flag 2>/dev/null || { touch flag; exit 1; }" }),
      call("bash", { command: "sleep 0.001; test -f ready" }),
      (index) => (index % 2 ? FAILING : call("write", { path: "a.md", content: `${index}` })),
    ]) {
      assertLeftAlone(await pi.prompt(times(42, reply)), 43);
    }
  });

  test("a user message resets the count", async () => {
    await pi.prompt(times(7, FAILING));
    assertLeftAlone(await pi.prompt(times(2, FAILING)), 3);
    const steer = () => pi.command("steer", { message: "Keep trying." }).then(() => FAILING);
    const steered = await pi.prompt([...times(6, FAILING), steer, ...times(6, FAILING)]);
    assert.equal(lastReply(steered).content[0].text, "Done.");
  });

  test("endless text or reasoning is stopped and kept out of the context", async () => {
    for (const field of ["content", "reasoning_content"]) {
      const run = await pi.prompt([endless(field)]);
      assertGaveUp(run, 1, /repeating one passage/);
      assert.deepEqual(lastReply(run).content, []);
      const next = await pi.prompt([]);
      assertLeftAlone(next, 1);
      assert.ok(!sent(next).includes(PASSAGE));
    }
  });

  test("long tables, logs and arguments are not repetition", async () => {
    const table = times(5000, (row) => `| ${row} | pears | ripe |\n`).join("");
    for (const text of [table, `\`\`\`\n${"connection refused\n".repeat(3000)}\`\`\``]) {
      assert.equal(lastReply(await pi.prompt([{ text }])).content[0].text, text);
    }
    const content = PASSAGE.repeat(10_000);
    assert.equal((await pi.prompt([call("write", { path: "big.txt", content })])).files["big.txt"], content);
  });

  test("every request extends the one before", async () => {
    const first = await pi.prompt([{}, ANNOUNCEMENT, ...times(8, FAILING)]);
    const requests = [...first.requests, ...(await pi.prompt([endless("content")])).requests];
    requests.push(...(await pi.prompt([])).requests);
    assert.equal(requests.length, 12);
    for (const [index, { messages, tools }] of requests.slice(0, -1).entries()) {
      assert.deepEqual(requests[index + 1].messages.slice(0, messages.length), messages);
      assert.deepEqual(requests[index + 1].tools, tools);
    }
  });
});

test("print mode prints the reason and exits non-zero", async () => {
  for (const replies of [times(3, {}), times(8, FAILING), [endless("content")]]) {
    const { code, stdout, stderr } = await printPi({ replies });
    assert.deepEqual([code, stdout], [1, ""]);
    assert.match(stderr, /^pi-deepseek-tools cancelled the run: .*carry on\.\n$/);
  }
  const { code, stdout, stderr } = await printPi({ replies: [{}, { text: "Pears." }] });
  assert.deepEqual([code, stdout, stderr], [0, "Pears.\n", ""]);
});

for (const [name, options] of Object.entries({
  "an out-of-scope model": { model: "gateway/gpt-5.5" },
  "RUN_GUARD=0": { env: { PI_DEEPSEEK_TOOLS_RUN_GUARD: "0" } },
})) {
  test(`${name} is not guarded`, async (t) => {
    const pi = await piFor(t, options);
    for (const reply of [{}, ANNOUNCEMENT, { text: PASSAGE.repeat(2000) }])
      assertLeftAlone(await pi.prompt([reply]), 1);
    assertLeftAlone(await pi.prompt(times(9, FAILING)), 10);
  });
}
