// Calls that arrive as text, through real Pi. Each behaviour has its near miss beside it.
import assert from "node:assert/strict";
import { after, before, beforeEach, test } from "node:test";
import { call } from "./support/model.js";
import { startPi } from "./support/pi.js";

const NOTES = "pears\n";
const CLOSER = "</｜DSML｜parameter>";

function dsml(name, args) {
  const parameter = ([key, value]) => `<｜DSML｜parameter name="${key}" string="true">${value}${CLOSER}\n`;
  const parameters = Object.entries(args).map(parameter).join("");
  return `<｜DSML｜tool_calls>\n<｜DSML｜invoke name="${name}">\n${parameters}</｜DSML｜invoke>\n</｜DSML｜tool_calls>`;
}
const append = (word) => ({ command: `echo ${word} >> log.txt` });
const leak = (word, before = "") => ({ text: `${before}${dsml("bash", append(word))}` });
const READ = dsml("read", { path: "notes.md" });

const firstReply = (run) => run.messages.find(({ role }) => role === "assistant");
const part = (reply, type) => reply.content.map((block) => (block.type === type ? block[type] : "")).join("");
/** What the model was told after its first reply. */
const told = (run) => JSON.stringify(run.requests[1].messages.at(-1).content);

let pi;
before(async () => {
  pi = await startPi();
});
after(() => pi.stop());
const reset = (more) => pi.reset({ files: { "notes.md": NOTES }, ...more });
beforeEach(() => reset());

/** Nothing runs, the text stays, and the model is told once. */
async function assertAsked(text, message, prompt) {
  const run = await pi.prompt([{ text }], prompt);
  assert.deepEqual(run.results, [], text);
  assert.equal(part(firstReply(run), "text"), text);
  assert.equal(run.requests.length, 2, text);
  assert.match(told(run), message);
}

async function assertFinal(text, prompt) {
  const run = await pi.prompt([{ text }], prompt);
  assert.equal(run.requests.length, 1, text);
  assert.equal(part(firstReply(run), "text"), text);
  assert.equal(firstReply(run).stopReason, "stop");
}

async function assertReads(reply) {
  const run = await pi.prompt([reply]);
  assert.equal(run.results.length, 1, JSON.stringify(reply));
  assert.ok(run.results[0].text.startsWith(NOTES), run.results[0].text);
  assert.equal(run.requests.length, 2);
  return run;
}

test("DSML that is the whole answer, or ends the reasoning, runs at once", async () => {
  const run = await pi.prompt([leak("one"), { reasoning: leak("two", "Why not? ").text }]);
  assert.equal(run.files["log.txt"], "one\ntwo\n");
  assert.doesNotMatch(JSON.stringify(run.requests.at(-1).messages), /DSML/);

  const answered = await pi.prompt([{ reasoning: leak("three").text, text: "No need." }]);
  assert.equal(answered.files["log.txt"], "one\ntwo\n");
});

test("after any words, a call that changes things is asked about, and one that reads runs", async () => {
  for (const words of ["Like this:", "Adding it.", "Soll ich das ausführen?", "例えば"]) {
    await assertAsked(leak("no", `${words}\n\n`).text, /Not run: a call to `bash`.*code fence.*no permission/);
  }
  await assertAsked("<write_to_file>\n<path>notes.md</path>\n<content>a</content>\n</write_to_file>", /`write`/);
  assert.equal(part(firstReply(await assertReads({ text: `Looking.\n\n${READ}` })), "text"), "Looking.");
  await assertFinal(`Like this:\n\n\`\`\`\n${leak("no").text}\n\`\`\``);
});

test("the same call runs in the next reply, and neither another one nor a later one does", async () => {
  const [one, two] = [leak("one", "Adding.\n\n"), leak("two", "Adding.\n\n")];
  assert.equal((await pi.prompt([one, two])).files["log.txt"], undefined);
  await reset();
  assert.equal((await pi.prompt([one, call("read", { path: "notes.md" }), one])).files["log.txt"], undefined);
  await reset();
  assert.equal((await pi.prompt([one, one])).files["log.txt"], "one\n");
});

test("a leaking route costs one round trip, except for a question or another dialect", async () => {
  const one = leak("one", "Adding.\n\n");
  const run = await pi.prompt([one, one, leak("two", "And again.\n\n")]);
  assert.equal(run.files["log.txt"], "one\ntwo\n");
  assert.equal(run.requests.length, 4);
  await assertAsked(leak("no", "Shall I run the following?\n\n").text, /Not run/);
  await assertAsked("<bash><command>ls</command></bash>", /Not run/);
  await reset();
  await assertAsked(one.text, /Not run/);
});

test("the calls of one reply run all or none", async () => {
  const both = { text: `${leak("backup", "Back up.\n\n").text}\n\nNow look.\n\n${READ}` };
  await assertAsked(both.text, /2 calls to `bash`, `read`/);
  await reset();
  const run = await pi.prompt([both, both]);
  assert.deepEqual([run.files["log.txt"], run.results.length], ["backup\n", 2]);
});

test("a leak beside a real call is asked about after that call's result, unless it is a copy", async () => {
  const run = await assertReads({ ...leak("no", "Adding.\n\n"), ...call("read", { path: "notes.md" }) });
  assert.match(told(run), /Not run: a call to `bash`/);
  const copied = await pi.prompt([{ ...leak("one", "Adding.\n\n"), ...call("bash", append("one")) }]);
  assert.deepEqual([copied.files["log.txt"], part(firstReply(copied), "text")], ["one\n", "Adding."]);
});

test("once markup is the subject, a whole answer is asked about and no tag is cut", async () => {
  await assertAsked(leak("no").text, /Not run/, "What is dsml?");
  await assertFinal(`Two of them:\n\n${CLOSER}\n</｜DSML｜invoke>\n\nBoth have wide bars.`);

  await reset({ files: { "notes.md": "The DSML parser.\n" } });
  const run = await pi.prompt([call("read", { path: "notes.md" }), leak("no")]);
  assert.equal(run.files["log.txt"], undefined);
});

test("our own messages do not make markup the subject", async () => {
  const run = await pi.prompt([call("write", { path: "a", content: "</｜DSML｜parameter" }), leak("one")]);
  assert.deepEqual([run.files.a, run.files["log.txt"]], [undefined, "one\n"]);
});

test("a value that ends in a whole closer is written as sent, when asked, once markup is the subject", async () => {
  const template = call("write", { path: "a", content: `{{ a }}${CLOSER}` });
  assert.equal((await pi.prompt([template])).files.a, "{{ a }}");
  await reset();
  assert.equal((await pi.prompt([template], "Write my DSML template.")).files.a, undefined);
  assert.equal((await pi.prompt([template, template])).files.a, `{{ a }}${CLOSER}`);
  const partial = call("write", { path: "b", content: "ripe</｜DSML｜param" });
  assert.equal((await pi.prompt([partial])).files.b, "ripe");
});

test("a file's text is never trimmed, under whatever name", async () => {
  const write = (text) => ({ text: dsml("write", { path: "a", body: text }).replaceAll(' string="true"', "") });
  assert.equal((await pi.prompt([write("\n  a\n")])).files.a, undefined);
  assert.equal((await pi.prompt([write("  a\n")])).files.a, "  a\n");
});

test("each dialect is read, unless it names no active tool", async () => {
  const json = '{"path": "notes.md"}';
  for (const text of [
    `<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>read<｜tool▁sep｜>${json}<｜tool▁call▁end｜><｜tool▁calls▁end｜>`,
    `<｜tool▁call▁begin｜>function<｜tool▁sep｜>read\n\`\`\`json\n${json}\n\`\`\`<｜tool▁call▁end｜>`,
    `<|tool_call_begin|>functions.read:0<|tool_call_argument_begin|>${json}<|tool_call_end|>`,
    "<tool_call>read<arg_key>path</arg_key><arg_value>notes.md</arg_value></tool_call>",
    "<tool_call>\n<function=read>\n<parameter=path>\nnotes.md\n</parameter>\n</function>\n</tool_call>",
    '<minimax:tool_call><invoke name="read"><parameter name="path">notes.md</parameter></invoke></minimax:tool_call>',
    `{"name": "read", "arguments": ${json}}`,
  ]) {
    assert.equal(part(firstReply(await assertReads({ text })), "text"), "");
    await assertFinal(text.replace("read", "get_weather"));
  }
  await assertReads({ text: READ.replaceAll("DSML", "") });
  await assertReads({ text: `<${READ}` });
});

test("markup in a call's name is read, unless its value is cut off", async () => {
  const name = "read<arg_key>path</arg_key><arg_value>notes.md";
  const run = await assertReads(call(`${name}</arg_value>`, {}));
  assert.equal(firstReply(run).content[0].name, "read");
  assert.equal((await pi.prompt([call(name, {})])).results[0].isError, true);
});

test("what looks like a call is asked about, but not in code, in prose or beside a real call", async () => {
  const lookAlike = 'Looking.\n\nread(path="notes.md")';
  await assertAsked(lookAlike, /looks like a call to `read`/);
  await assertFinal('Use `read(path="notes.md")`.');
  await assertFinal('The "read" tool takes a "path".');
  const run = await assertReads({ text: lookAlike, ...call("read", { path: "notes.md" }) });
  assert.equal(run.requests[1].messages.at(-1).role, "tool");
});

test("closers with no opener are asked about, and other XML is an answer", async () => {
  await assertAsked("The notes come first.\n</parameter>\n</invoke>", /ends in tags of a tool call/);
  await assertFinal('The step:\n\n<invoke name="Ship" partnerLink="carrier">\n  <toParts/>\n</invoke>');
  await assertFinal('<tool id="sort" name="Sort rows" version="1.0">\n  <command>sort $input</command>\n</tool>');
});

test("a DSML call to a tool that is not active is answered with those that are", async () => {
  await reset({ active: ["read", "bash"] });
  const grep = dsml("grep", { pattern: "pears" });
  await assertAsked(grep, /`grep` is not available.*The tools are read, bash\./);
  await assertFinal(dsml("get_weather", { city: "Oslo" }), "Show me a sample of DSML.");
});

test("a lost call is told what was wrong, and stands as text in the end", async () => {
  const whole = dsml("write", { path: "a", content: "a" });
  const cut = whole.slice(0, whole.lastIndexOf(CLOSER));
  await assertAsked(cut, /`write`.*cut off/);
  await assertAsked(dsml("write", { path: "a", content: `a${CLOSER}b` }), /more than one way/);

  const run = await pi.prompt(Array(9).fill({ text: `Writing.\n\n${cut}` }));
  assert.ok(run.requests.length < 9);
  assert.equal(run.messages.findLast(({ role }) => role === "assistant").stopReason, "stop");
});

test("think tags move to the reasoning, unless they are code or the user named them", async () => {
  const reply = firstReply(await pi.prompt([{ text: "<think>Count them.</think>\n\nFour." }]));
  assert.deepEqual([part(reply, "thinking"), part(reply, "text")], ["Count them.", "Four."]);
  const { entries } = await pi.command("get_entries");
  assert.deepEqual(entries.findLast(({ customType }) => customType === "pi-deepseek-tools").data.rules, ["think-tags"]);
  assert.equal(part(firstReply(await pi.prompt([{ text: "Four.</think>" }])), "text"), "Four.");
  assert.equal((await pi.prompt([{ text: "<thinking>I need to" }])).requests.length, 2);

  await assertFinal("It ends with `</think>`.");
  await assertFinal("<thinking>Count them.</thinking>Four.", "Reason in <thinking> tags first.");
});
