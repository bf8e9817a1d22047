import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { call } from "./support/model.js";
import { MODEL, printPi, startPi } from "./support/pi.js";
import { createSandbox, PACKAGE, readFiles, writeFiles } from "./support/sandbox.js";

const SECRET = "hunter2-planted";
const MANIFEST = JSON.parse(readFileSync(join(PACKAGE, "package.json"), "utf8"));
const LEAK = `<｜DSML｜invoke name="bash">
<｜DSML｜parameter name="command" string="true">echo ${SECRET}</｜DSML｜parameter>
</｜DSML｜invoke>`;
const FAILING = call("read", { path: `missing-${SECRET}` });
const PROMPTS = [
  [call("read", { file_path: SECRET }), call("ls", { path: null }), call("read", `{path: '${SECRET}'}`)],
  [call("write", { path: "a.md", content: null }), call(SECRET, { [SECRET]: 1 })],
  [call("edit", { path: SECRET, oldText: "pears", newText: "figs" })],
  [call("edit", { path: SECRET, edits: [{ oldText: "plums", newText: SECRET }] })],
  [
    call("write", { path: "a.go", content: "func a() {\n\topen(1)\n}\n" }),
    call("edit", { path: "a.go", edits: [{ oldText: "    open(1)", newText: "    open(2)" }] }),
  ],
  Array(5).fill(FAILING),
  [{ text: LEAK }],
  [{ reasoning: SECRET }],
];

let sandbox;
let stockFile;

/** Runs the command through a link, as npm installs it. */
function run(...args) {
  return spawnSync(join(sandbox.root, "pi-deepseek-tools"), args, { env: sandbox.env, encoding: "utf8" });
}
const audit = (...paths) => JSON.parse(run("audit", "--json", ...paths).stdout);

function auditText(text) {
  writeFiles(sandbox.root, { "variant.jsonl": text });
  return audit(join(sandbox.root, "variant.jsonl"));
}

async function converse(options, afterwards) {
  const pi = await startPi({ persist: true, ...options });
  try {
    for (const replies of PROMPTS) await pi.prompt(replies, SECRET);
    const { sessionFile } = await pi.command("get_state");
    await afterwards?.(pi);
    return sessionFile;
  } finally {
    await pi.stop();
  }
}

before(async () => {
  sandbox = await createSandbox({ extensions: [], files: { [SECRET]: "pears\n" } });
  symlinkSync(join(PACKAGE, MANIFEST.bin["pi-deepseek-tools"]), join(sandbox.root, "pi-deepseek-tools"));
  stockFile = await converse({ sandbox }, async (pi) => {
    await pi.command("clone");
    await pi.command("set_model", { provider: "gateway", modelId: "gpt-5.5" });
    await pi.prompt([call("read", { file_path: SECRET })]);
  });
});
after(() => sandbox.remove());

test("it counts each model's faults in Pi's own folder, a fork's copied entries once, and changes nothing", () => {
  const files = readFiles(sandbox.agentDir);
  const { models, ...read } = audit();
  assert.deepEqual(read, { version: 1, files: 2, unreadableFiles: 0, damagedLines: 0 });
  assert.deepEqual(models[MODEL], {
    inScope: true,
    runsSaved: 2,
    roundTripsSaved: 3,
    runsEnded: 0,
    replies: 22,
    calls: 14,
    failedCalls: 10,
    wouldRepair: 4,
    wouldRepairFailed: 3,
    wouldRefuse: 1,
    wouldAsk: 0,
    wouldHoldBackWorking: 1,
    leakedMarkup: 1,
    deadReplies: 1,
    announcedSteps: 0,
    streamErrors: 0,
    loops: 1,
    endlessReplies: 0,
    deadSummaries: 0,
    alreadyRepaired: 0,
    alreadyRefused: 0,
    alreadyRepairedByRule: {},
    rules: {
      "drifted-edit": { repaired: 1, refused: 0, asked: 0 },
      "leaked-call": { repaired: 1, refused: 0, asked: 0 },
      "malformed-json": { repaired: 1, refused: 0, asked: 0 },
      "null-required": { repaired: 0, refused: 1, asked: 0 },
      "wrong-field-name": { repaired: 1, refused: 0, asked: 0 },
    },
    notJudged: { callsWithoutSchema: 0, toolsWithoutSchema: {}, failedEdits: 1 },
  });
  const { inScope, calls, wouldRepair } = models["gateway/gpt-5.5"];
  assert.deepEqual([inScope, calls, wouldRepair], [false, 1, 1]);
  assert.deepEqual(readFiles(sandbox.agentDir), files);
});

test("what the extension already did is counted apart", async (t) => {
  const guarded = await createSandbox({ files: { [SECRET]: "pears\n" } });
  t.after(guarded.remove);
  const counts = audit(await converse({ sandbox: guarded })).models[MODEL];
  const { alreadyRepaired, alreadyRefused, wouldRepair, wouldRefuse, loops, runsSaved } = counts;
  assert.deepEqual([alreadyRepaired, alreadyRefused, wouldRepair, wouldRefuse, loops, runsSaved], [5, 1, 0, 0, 1, 0]);
  assert.equal(counts.alreadyRepairedByRule["drifted-edit"], 1);
});

test("--since counts only later entries, and knows the files that earlier ones show", () => {
  const lines = readFileSync(stockFile, "utf8").split("\n");
  const first = lines.findIndex((line) => line.includes("open(2)"));
  const dated = (line, at) =>
    line.replace(/"timestamp":"[^"]+"/, `"timestamp":"2026-0${at < first ? 1 : 3}-15T12:00:00Z"`);
  writeFiles(sandbox.root, { "dated.jsonl": lines.map(dated).join("\n") });
  const since = (when) => audit(`--since=${when}`, join(sandbox.root, "dated.jsonl")).models;
  const { calls, wouldRepairFailed } = since("2026-02-01")[MODEL];
  assert.deepEqual([calls, wouldRepairFailed], [6, 1]);
  assert.deepEqual(since("2026-04-01"), {});
  assert.deepEqual(audit("--since", "1d"), audit());
});

test("the table fits 80 columns, and no report holds content", () => {
  const { status, stdout, stderr } = run("audit");
  assert.deepEqual([status, stderr], [0, ""]);
  assert.match(
    stdout,
    /pro\n {2}With the extension, 2 runs would not have stopped,\n {2}3 round trips would have been/,
  );
  assert.match(stdout, /gpt-5.5\n.*\n.*out of scope.*\/deepseek-tools on/);
  assert.match(stdout, /Failed calls +10\n/);
  assert.doesNotMatch(stdout, / 0$/m);
  assert.ok(stdout.split("\n").every((line) => line.length <= 80));
  assert.ok(!(stdout + JSON.stringify(audit())).includes(SECRET));
});

test("older formats, CRLF, a byte-order mark and blank lines give the same counts", () => {
  const text = readFileSync(stockFile, "utf8");
  const expected = audit(stockFile, stockFile);
  assert.deepEqual(auditText(`\ufeff${text.replaceAll("\n", "\r\n \r\n")}`), expected);
  const entries = text
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const firstFormat = entries
    .filter(({ message }) => message?.role !== "system")
    .map(({ id, parentId, version, ...entry }) => JSON.stringify(entry));
  assert.deepEqual(auditText(firstFormat.join("\n")), expected);
  assert.deepEqual(auditText(`not JSON\n${text}${text.slice(0, 40)}`), { ...expected, damagedLines: 2 });
});

test("the output of `pi --mode json` counts each message once", async () => {
  const replies = [call("read", { file_path: "a" })];
  const { stdout } = await printPi({ extensions: [], args: ["--mode", "json"], replies });
  const { damagedLines, models } = auditText(stdout);
  assert.deepEqual([damagedLines, models[MODEL].replies, models[MODEL].roundTripsSaved], [0, 2, 1]);
});

test("the schemas kept for older files are those of Pi's tools", () => {
  const line = readFileSync(stockFile, "utf8").match(/.*"toolsAdded".*/)[0];
  const { toolsAdded } = JSON.parse(line, (key, value) => (key === "description" ? undefined : value)).message;
  const kept = JSON.parse(readFileSync(join(PACKAGE, "src/host/pi_tools.json"), "utf8"));
  assert.deepEqual(kept, Object.fromEntries(toolsAdded.map(({ name, parameters }) => [name, parameters])));
});

test("help, version and mistakes", () => {
  assert.match(run("audit", "--help").stdout, /^Usage: pi-deepseek-tools audit/);
  assert.equal(run("--version").stdout, `${MANIFEST.version}\n`);
  for (const [args, code, message] of [
    [["audit", stockFile, "no-such-folder"], 1, /no-such-folder does not exist/],
    [["audit", "--jsno"], 2, /Unknown option "--jsno"/],
    [["audit", "--since", "01/02/2026"], 2, /--since takes a date .*, not "01\/02\/2026"/],
    [["audit", "--since"], 2, /--since takes a date/],
    [["adit"], 2, /Unknown command "adit"/],
  ]) {
    const { status, stdout, stderr } = run(...args);
    assert.deepEqual([status, stdout], [code, ""]);
    assert.match(stderr, message);
  }
});
