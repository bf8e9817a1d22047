import assert from "node:assert/strict";
import { after, before, beforeEach, describe, test } from "node:test";
import { call } from "./support/model.js";
import { piFor, printPi, startPi } from "./support/pi.js";
import { readFiles } from "./support/sandbox.js";
import { NO_TMUX, startTui } from "./support/tui.js";

const ANNOUNCEMENT = { text: "Now let me write the tests:" };
const PASSAGE = "Wait, I should think about this again. ";
const THOUGHTS = [
  PASSAGE,
  "Actually, the test may be wrong.\n",
  "No, the fixture.\n",
  "OK, I will write the fix now.\n",
];
const BROKEN = { text: "The tab", error: "The relay dropped the ball" };
const FAILING = call("read", { path: "missing.md" });
const NOTE = /same result 3 times in a row/;

const times = (count, reply) => Array.from({ length: count }, (_, index) => (reply.call ? reply(index) : reply));
const lastReply = (run) => run.messages.findLast(({ role }) => role === "assistant");
const sent = (run) => JSON.stringify(run.requests.at(-1).messages);

const dsml = (tool, field, value) =>
  `<｜DSML｜tool_calls>\n<｜DSML｜invoke name="${tool}">\n<｜DSML｜parameter name="${field}" string="true">${value}` +
  "</｜DSML｜parameter>\n</｜DSML｜invoke>\n</｜DSML｜tool_calls>";
const told = (run) => JSON.stringify(run.requests.at(-1).messages.at(-1));
const settlings = (run) => run.events.filter(({ type }) => type === "agent_settled");

/** After the deltas of `start`, shuffles a few lines for far longer than the guard allows. */
const endless = (field, ...start) => ({
  deltas: (async function* () {
    yield* start;
    for (let seed = 1, count = 0; count < 1000; count++) {
      const lines = times(10, () => {
        seed = (seed * 48271) % 2147483647;
        return THOUGHTS[seed % THOUGHTS.length];
      });
      yield await new Promise((resolve) => setImmediate(resolve, { [field]: lines.join("") }));
    }
  })(),
});

/** A prompt whose run settles `count` times. */
async function promptThrough(pi, count, replies) {
  const run = await pi.prompt(replies);
  while (settlings(run).length < count) await pi.next("agent_settled");
  return { ...run, messages: run.events.filter(({ type }) => type === "message_end").map(({ message }) => message) };
}

function assertGaveUp(run, requests, reason) {
  assert.equal(run.requests.length, requests);
  assert.equal(lastReply(run).stopReason, "error");
  assert.match(lastReply(run).errorMessage, reason);
}

function assertLeftAlone(run, requests) {
  assert.equal(run.requests.length, requests);
  assert.notEqual(lastReply(run).stopReason, "error");
  for (const { text } of run.results) assert.doesNotMatch(text, /\[Note: /);
}

describe("in one Pi", () => {
  let pi;
  before(async () => {
    pi = await startPi();
  });
  after(() => pi.stop());
  beforeEach(() => pi.reset({ files: { "notes.md": "pears\n" } }));

  test("a dead reply is dropped and asked for again, the second time with the reason", async () => {
    for (const dead of [{}, { reasoning: "Hm." }, { text: "..." }, { text: "<think>Hm, the" }]) {
      const run = await pi.prompt([dead, dead, { text: "Pears." }]);
      assert.equal(lastReply(run).content[0].text, "Pears.");
      assert.deepEqual(run.requests[1], run.requests[0]);
      assert.deepEqual(run.requests[2].messages.slice(0, -1), run.requests[0].messages);
      assert.match(told(run), /no answer and no tool call/);
    }
    assertLeftAlone(await pi.prompt([{ reasoning: "Hm.", text: "0" }]), 1);
  });

  test("the model is told why its call was lost, and when the retries are spent its text stands", async () => {
    const text = `The notes.\n\n${dsml("write", "path", "notes.md").slice(0, 90)}`;
    const run = await pi.prompt(times(5, { text }));
    assertLeftAlone(run, 3);
    assert.match(told(run), /`write`.*cut off/);
    assert.equal(lastReply(run).content[0].text, text);
    assertGaveUp(await pi.prompt(times(5, { reasoning: text })), 3, /held no answer/);
  });

  test("a leaked call to a tool that is off is answered, and markup that names no tool is text", async () => {
    await pi.reset({ active: ["read", "bash"] });
    const run = await pi.prompt([{ text: dsml("grep", "pattern", "pears") }]);
    assertLeftAlone(run, 2);
    assert.match(told(run), /`grep` is not available.*bash/);
    for (const text of ['<invoke name="bookFlight" partnerLink="airline"/>', '<tool name="Sort" id="sort1"></tool>']) {
      assertLeftAlone(await pi.prompt([{ text }]), 1);
    }
  });

  test("the third dead reply in a row ends the run, and the user can carry on", async () => {
    assertGaveUp(await pi.prompt(times(5, { reasoning: "Hm." })), 3, /3 replies in a row held no answer/);
    const next = await pi.prompt([{}, {}, call("ls", {}), {}, {}, { text: "Pears." }]);
    assertLeftAlone(next, 6);
    assert.doesNotMatch(sent(next), /Hm\./);
  });

  test("a length stop gets a notice each time it has no answer, and is not retried", async () => {
    const notices = () => pi.notices.filter((text) => /output limit/.test(text)).length;
    assertLeftAlone(await pi.prompt([{ text: "The steps are:", finish: "length" }]), 1);
    assert.equal(notices(), 0);
    for (const count of [1, 2]) {
      assertLeftAlone(await pi.prompt([{ reasoning: "Hm.", finish: "length" }]), 1);
      assert.equal(notices(), count);
    }
  });

  test("an error in mid-stream is retried twice with the same request, and its calls do not run", async () => {
    const run = await pi.prompt([BROKEN, { ...BROKEN, ...call("write", { path: "a.md", content: "a" }) }]);
    assertLeftAlone(run, 3);
    assert.deepEqual(run.requests, times(3, run.requests[0]));
    assert.deepEqual([Object.keys(run.files), settlings(run).length], [["notes.md"], 1]);
    assertGaveUp(await pi.prompt(times(5, BROKEN)), 3, /^The relay dropped the ball/);
  });

  test("an error that would come again, and an abort, are not retried", async () => {
    for (const error of ["Insufficient Balance", "Invalid API key", "Content Exists Risk", "prompt is too long"]) {
      assertGaveUp(await pi.prompt([{ ...BROKEN, error }]), 1, new RegExp(error));
    }
    assertGaveUp(await pi.prompt([{ status: 400 }]), 1, /scripted/);
    const aborted = await pi.prompt([() => pi.command("abort").then(() => ({}))]);
    assert.equal(lastReply(aborted).stopReason, "aborted");
    assert.equal(aborted.requests.length, 1);
  });

  test("an abort during the pause cancels the retry", async () => {
    for (const moment of ["agent_end", "agent_start"]) {
      const abort = Promise.withResolvers();
      const broken = () => {
        abort.resolve(pi.next(moment).then(() => pi.command("abort")));
        return BROKEN;
      };
      const run = await pi.prompt([broken]);
      await abort.promise;
      assert.deepEqual([run.requests.length, settlings(run)[0].aborted], [1, true]);
      assertLeftAlone(await pi.prompt([]), 1);
    }
  });

  test("a final colon gets one nudge, in any language", async () => {
    for (const reply of [ANNOUNCEMENT, { text: "现在让我来编写测试：" }, { text: "Jetzt die Tests:" }]) {
      const run = await pi.prompt(times(3, reply));
      assertLeftAlone(run, 2);
      assert.match(told(run), /no tool call arrived.*grants no permission/);
    }
    await pi.reset({ active: [] });
    assertLeftAlone(await pi.prompt([ANNOUNCEMENT]), 1);
  });

  test("an opener gets one only in mid-run, and not if the user said to stop", async () => {
    const [work, step] = [call("ls", {}), { text: "Found it. Let me run the tests." }];
    assertLeftAlone(await pi.prompt([work, step, step]), 3);
    assertLeftAlone(await pi.prompt([step]), 1);
    assertLeftAlone(await pi.prompt([work, step], "Stop here, I want to review first"), 2);
    for (const text of ["Shall I write the tests?", "Let me know what you think.", "Next I'll add tests."]) {
      assertLeftAlone(await pi.prompt([work, { text }]), 2);
    }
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

  test("a failing test whose output holds timings is a loop, and one whose count changes is not", async () => {
    const printing = (format) => call("bash", { command: `echo >> n; printf '${format}' $(wc -l < n); exit 1` });
    assertGaveUp(await pi.prompt(times(12, printing("1 failed in 0.%ds"))), 8, /failed 7 times/);
    assertLeftAlone(await pi.prompt(times(12, printing("%d failed in 0.5s"))), 13);
  });

  test("a search reworded with one result is noted after 5 replies and ended after 20", async () => {
    const run = await pi.prompt(times(30, (index) => call("grep", { pattern: `pears|${index}` })));
    assertGaveUp(run, 22, /nothing new in 20 replies/);
    const noted = run.results.flatMap(({ text }, index) => (/5 replies brought nothing new/.test(text) ? index : []));
    assert.deepEqual(noted, [5]);
  });

  test("a missing field beside changing content is ended after 8 replies, but an answer stands", async () => {
    const pathless = (index) => call("write", { content: `Draft ${index}` });
    assertGaveUp(await pi.prompt(times(12, pathless)), 10, /failed in 8 replies/);
    assert.equal(lastReply(await pi.prompt(times(9, pathless))).stopReason, "stop");
  });

  test("a reply counts once, however many calls it has", async () => {
    const searches = (turn) => ({ calls: times(12, (n) => call("grep", { pattern: `pears|${turn}x${n}` }).calls[0]) });
    assertLeftAlone(await pi.prompt(times(4, searches)), 5);
  });

  test("a cycle is a loop too", async () => {
    const cycle = await pi.prompt(times(60, (index) => (index % 2 ? FAILING : call("ls", {}))));
    assertGaveUp(cycle, 23, /nothing new in 20 replies/);
  });

  test("changed files, silent commands, other tools' changes, new pages and waiting are progress", async () => {
    const parameters = { type: "object", properties: { id: { type: "number" } } };
    await pi.reset({
      files: { "log.txt": times(30, (line) => `12:00:${10 + line} ok\n`).join("") },
      tools: ["waitForJob", "close_ticket"].map((name) => ({ name, parameters })),
    });
    for (const reply of [
      (index) => (index % 2 ? FAILING : call("write", { path: "a.md", content: `${index % 4}` })),
      (index) => call("bash", { command: `mkdir d${index}` }),
      (index) => call("bash", { command: `echo ${index} > a.js; echo 1 failed; exit 1` }),
      (id) => call("close_ticket", { id }),
      (index) => call("bash", { command: `sed -n ${index + 1}p log.txt` }),
      (index) => call("read", { path: "log.txt", offset: index + 1, limit: 1 }),
      call("bash", { command: "sleep 0.001; test -f ready" }),
      call("waitForJob", { id: 1 }),
    ]) {
      assertLeftAlone(await pi.prompt(times(25, reply)), 26);
    }
  });

  test("a user message resets the count", async () => {
    await pi.prompt(times(7, FAILING));
    assertLeftAlone(await pi.prompt(times(2, FAILING)), 3);
    const steer = () => pi.command("steer", { message: "Keep trying." }).then(() => FAILING);
    const steered = await pi.prompt([...times(6, FAILING), steer, ...times(6, FAILING)]);
    assert.equal(lastReply(steered).content[0].text, "Done.");
  });

  test("after a runaway the text before it stays, its calls do not run, and the run goes on", async () => {
    const write = { name: "write", arguments: '{"path": "a.md", "content": "a"}' };
    const start = [{ content: "The plan is sound.\n" }, { tool_calls: [{ index: 0, id: "a", function: write }] }];
    for (const field of ["content", "reasoning_content"]) {
      const run = await promptThrough(pi, 2, [endless(field, ...start), { text: "Pears." }]);
      assertLeftAlone(run, 2);
      assert.deepEqual(
        settlings(run).map(({ aborted }) => aborted),
        [true, false],
      );
      assert.equal(run.requests[1].messages.at(-2).content, "The plan is sound.\n");
      assert.match(told(run), /did not run: write/);
      assert.ok(!sent(run).includes(PASSAGE));
      assert.deepEqual(Object.keys(readFiles(pi.cwd)), ["notes.md"]);
    }
  });

  test("the third runaway ends the run", async () => {
    const run = await promptThrough(
      pi,
      3,
      times(4, () => endless("reasoning_content")),
    );
    assertGaveUp(run, 3, /repeating itself in 3 replies/);
    assert.ok(!JSON.stringify(run.messages).includes(PASSAGE));
    assertLeftAlone(await pi.prompt([]), 1);
  });

  test("a run does not go on after the user aborts a reply that repeats itself", async () => {
    const deltas = (async function* () {
      yield { reasoning_content: PASSAGE.repeat(300) };
      await pi.command("abort");
      yield { reasoning_content: PASSAGE.repeat(300) };
    })();
    const run = await pi.prompt([{ deltas }]);
    assert.equal(lastReply(run).stopReason, "aborted");
    assert.equal((await pi.command("get_state")).isStreaming, false);
    assert.equal(run.requests.length, 1);
  });

  test("long tables, logs and arguments are not repetition", async () => {
    const table = times(5000, (row) => `| ${row} | pears | ripe |\n`).join("");
    const report = `## Pears\n\n${"| ripe | none | n/a |\n".repeat(60)}\n`.repeat(30);
    for (const text of [table, report, `\`\`\`\n${"connection refused\n".repeat(3000)}\`\`\``]) {
      assert.equal(lastReply(await pi.prompt([{ text }])).content[0].text, text);
    }
    const content = PASSAGE.repeat(10_000);
    assert.equal((await pi.prompt([call("write", { path: "big.txt", content })])).files["big.txt"], content);
  });

  test("every request extends the one before", async () => {
    const first = await pi.prompt([{}, {}, ANNOUNCEMENT, ...times(8, FAILING)]);
    const requests = [
      ...first.requests,
      ...(await promptThrough(pi, 2, [endless("content", { content: "A plan.\n" })])).requests,
    ];
    requests.push(...(await pi.prompt([])).requests);
    assert.equal(requests.length, 14);
    for (const [index, { messages, tools }] of requests.slice(0, -1).entries()) {
      assert.deepEqual(requests[index + 1].messages.slice(0, messages.length), messages);
      assert.deepEqual(requests[index + 1].tools, tools);
    }
  });
});

test("print mode prints the reason and exits non-zero", async () => {
  for (const replies of [times(3, {}), times(8, FAILING), times(3, () => endless("content"))]) {
    const { code, stdout, stderr } = await printPi({ replies });
    assert.deepEqual([code, stdout], [1, ""]);
    assert.match(stderr, /^pi-deepseek-tools cancelled the run: .*carry on\.\n$/);
  }
  for (const fault of [{}, BROKEN, endless("reasoning_content")]) {
    const { code, stdout, stderr } = await printPi({ replies: [fault, { text: "Pears." }] });
    assert.deepEqual([code, stdout, stderr], [0, "Pears.\n", ""]);
  }
});

test("the TUI shows a stop once, and the stopped call neither runs nor is sent", { skip: NO_TMUX }, async (t) => {
  const tui = await startTui(t, { settings: { quietStartup: true } });
  tui.send("Go on.", times(8, call("bash", { command: "echo >> runs; false" })));
  await tui.waitFor(/cancelled the run/);
  tui.send("Well?", [{ text: "Pears." }]);
  assert.equal((await tui.waitFor(/Pears/)).match(/cancelled the run/g).length, 1);
  assert.equal(readFiles(tui.sandbox.cwd).runs.length, 7);
  assert.equal(tui.sandbox.model.requests[0].messages.filter((message) => message.tool_calls).length, 7);
});

test("an error that Pi retries gets no more tries from us, and none gets any once retries are off", async (t) => {
  const pi = await piFor(t, { settings: { retry: { baseDelayMs: 1, maxRetries: 1 } } });
  const overloaded = { ...BROKEN, error: "overloaded" };
  assertLeftAlone(await pi.prompt([overloaded]), 2);
  assertGaveUp(await pi.prompt(times(5, overloaded)), 2, /overloaded/);
  await pi.command("set_auto_retry", { enabled: false });
  assertGaveUp(await pi.prompt([BROKEN]), 1, /dropped the ball/);
});

for (const [name, options] of Object.entries({
  "an out-of-scope model": { model: "gateway/gpt-5.5" },
  "a model whose guards are each disabled": {
    env: {
      PI_DEEPSEEK_TOOLS_DISABLED_RULES: "dead-reply,announced-step,endless-repetition,repeated-call,stream-error",
    },
  },
  "RUN_GUARD=0": { env: { PI_DEEPSEEK_TOOLS_RUN_GUARD: "0" } },
})) {
  test(`${name} is not guarded`, async (t) => {
    const pi = await piFor(t, options);
    for (const reply of [{}, ANNOUNCEMENT, { text: PASSAGE.repeat(2000) }])
      assertLeftAlone(await pi.prompt([reply]), 1);
    assertLeftAlone(await pi.prompt(times(9, FAILING)), 10);
    assertGaveUp(await pi.prompt([BROKEN]), 1, /dropped the ball/);
  });
}
