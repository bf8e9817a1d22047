import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { call } from "./support/model.js";
import { MODEL, startPi } from "./support/pi.js";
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
    replies: 19,
    calls: 12,
    failedCalls: 9,
    wouldRepair: 3,
    wouldRepairFailed: 2,
    wouldRefuse: 1,
    leakedMarkup: 1,
    deadReplies: 1,
    announcedSteps: 0,
    loops: 1,
    endlessReplies: 0,
    deadSummaries: 0,
    alreadyRepaired: 0,
    alreadyRefused: 0,
    rules: {
      "leaked-call": { repaired: 1, refused: 0 },
      "malformed-json": { repaired: 1, refused: 0 },
      "null-required": { repaired: 0, refused: 1 },
      "wrong-field-name": { repaired: 1, refused: 0 },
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
  const { alreadyRepaired, alreadyRefused, wouldRepair, wouldRefuse, loops } = counts;
  assert.deepEqual([alreadyRepaired, alreadyRefused, wouldRepair, wouldRefuse, loops], [4, 1, 0, 0, 1]);
});

test("the table fits 80 columns, and no report holds content", () => {
  const { status, stdout, stderr } = run("audit");
  assert.deepEqual([status, stderr], [0, ""]);
  assert.match(stdout, /Failed calls +9\n/);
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
    [["adit"], 2, /Unknown command "adit"/],
  ]) {
    const { status, stdout, stderr } = run(...args);
    assert.deepEqual([status, stdout], [code, ""]);
    assert.match(stderr, message);
  }
});
