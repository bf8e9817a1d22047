// Times the audit against a Node loop that only parses each line, on generated conversations.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { call } from "../__test__/support/model.js";
import { PI_TOOLS } from "./interfaces.js";
import { at, corpus, figure, printTable, seeded, sized } from "./measure.js";
import { savedConversation } from "./saved.js";

/** About 2 MB. */
const RUNS_A_FILE = 24;

const PARSE_LOOP = `
  import { createReadStream, readdirSync } from "node:fs";
  import { createInterface } from "node:readline";
  for (const name of readdirSync(process.argv[1])) {
    for await (const line of createInterface({ input: createReadStream(process.argv[1] + "/" + name) })) JSON.parse(line);
  }`;
const REPORT_USAGE = `data:text/javascript,process.on("exit", () => console.error(JSON.stringify(process.resourceUsage())))`;

/** Makes conversations of reads, writes, edits and commands, with reasoning. About one step in ten is faulty. */
function conversations() {
  const [prose, code] = [corpus("docs", ".md"), corpus("dist/core", ".js")];
  const { random, some } = seeded();
  const turn = (name, args, output, failed) => ({
    reasoning: some(prose, 1500),
    text: some(prose, 120),
    ...call(name, args),
    output,
    failed,
  });
  const editing = (path, drift, output, failed) => {
    const file = some(code, 16_000);
    const edits = [{ oldText: drift(file.slice(file.length >> 1).slice(0, 200)), newText: some(code, 500) }];
    return [turn("read", { path }, file), turn("edit", { path, edits }, output, failed)];
  };
  const clean = [
    (path) => editing(path, (text) => text, `Successfully replaced 1 block(s) in ${path}.`),
    (path) => turn("read", { path, offset: 1 + random(300), limit: 80 }, some(code, 5000)),
    (path) => turn("bash", { command: `npm test -- ${path}` }, some(prose, 3000)),
    (path) => turn("write", { path, content: some(code, 6000) }, `Successfully wrote to ${path}`),
  ];
  const faulty = [
    (path) => turn("read", { file_path: path }, "Validation failed", true),
    (path) => turn("bash", `{command: 'npm test -- ${path}'}`, "Not JSON.", true),
    (path) => turn("bash", { command: `npm test -- ${path}`, timeout: "30" }, some(prose, 3000)),
    (path) => editing(path, (text) => text.replaceAll("    ", "\t"), `Could not find the exact text in ${path}.`, true),
  ];
  const step = () => (random(10) === 0 ? faulty : clean)[random(4)](`src/module${random(1000)}.js`);
  const run = () => {
    const [first, ...rest] = Array.from({ length: 1 + random(20) }, step).flat();
    return [{ prompt: some(prose, 400), ...first }, ...rest, { text: some(prose, 1200) }];
  };
  return () => savedConversation(Array.from({ length: RUNS_A_FILE }, run).flat(), "/project", PI_TOOLS);
}

function measure(args) {
  const start = performance.now();
  const { status, stdout, stderr } = spawnSync(process.execPath, ["--import", REPORT_USAGE, ...args], {
    encoding: "utf8",
  });
  const seconds = (performance.now() - start) / 1e3;
  if (status !== 0) throw new Error(stderr);
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(stderr);
  return { seconds, cpuSeconds: (userCPUTime + systemCPUTime) / 1e6, peakMegabytes: maxRSS / 1e3, stdout };
}

/** The median of three runs of each, taken in turn with the files in the page cache. */
export function audit() {
  const folder = mkdtempSync(join(tmpdir(), "pi-deepseek-tools-audit-"));
  const [next, rows] = [conversations(), []];
  let [files, bytes] = [0, 0];
  try {
    for (const megabytes of sized([10, 100, 1000], [2])) {
      while (bytes < megabytes * 1e6) {
        const saved = Buffer.from(next());
        writeFileSync(join(folder, `${++files}.jsonl`), saved);
        bytes += saved.length;
      }
      const rounds = Array.from({ length: 3 }, () => [
        measure([at("../js/cli.js"), "audit", "--json", folder]),
        measure(["--input-type=module", "-e", PARSE_LOOP, folder]),
      ]);
      const [ours, node] = [0, 1].map(
        (side) => rounds.map((round) => round[side]).sort((a, b) => a.seconds - b.seconds)[1],
      );
      const [counts] = Object.values(JSON.parse(ours.stdout).models);
      assert.ok(counts.wouldRepairFailed > 0);
      const cells = [ours, node].flatMap(({ seconds, cpuSeconds, peakMegabytes }) => [
        seconds,
        cpuSeconds,
        peakMegabytes,
      ]);
      rows.push([
        `${figure(megabytes)} MB, ${figure(counts.calls)} calls`,
        ...cells,
        `${(node.seconds / ours.seconds).toFixed(1)}x`,
      ]);
    }
  } finally {
    rmSync(folder, { recursive: true });
  }
  const head = ["", "audit s", "CPU s", "peak MB", "Node s", "CPU s", "peak MB", "Node ÷ audit"];
  printTable("The audit, beside a loop of JSON.parse in Node", head, rows);
}
