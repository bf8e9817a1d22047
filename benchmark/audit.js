// Times the audit against a Node loop that only parses each line, on generated conversations.
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { at, corpus, seeded } from "./measure.js";

const FILE_BYTES = 2e6;

const PARSE_LOOP = `
  import { createReadStream, readdirSync } from "node:fs";
  import { createInterface } from "node:readline";
  for (const name of readdirSync(process.argv[1])) {
    for await (const line of createInterface({ input: createReadStream(process.argv[1] + "/" + name) })) JSON.parse(line);
  }`;
const REPORT_USAGE = `data:text/javascript,process.on("exit", () => console.error(JSON.stringify(process.resourceUsage())))`;

/** Makes conversations of reads, writes, edits and commands, with reasoning. About one call in ten is faulty. */
function conversations() {
  const [prose, code] = [corpus("docs", ".md"), corpus("dist/core", ".js")];
  const schemas = Object.entries(JSON.parse(readFileSync(at("../src/host/pi_tools.json"), "utf8")));
  const { random, some } = seeded();
  const edits = () => [{ oldText: some(code, 300), newText: some(code, 500) }];
  const clean = [
    (path) => ["read", { path }, some(code, 16_000)],
    (path) => ["read", { path, offset: 1 + random(300), limit: 80 }, some(code, 5000)],
    (path) => ["bash", { command: `npm test -- ${path}` }, some(prose, 3000)],
    (path) => ["edit", { path, edits: edits() }, `Successfully replaced 1 block(s) in ${path}.`],
    (path) => ["write", { path, content: some(code, 6000) }, `Successfully wrote to ${path}`],
  ];
  const faulty = [
    (path) => ["read", { file_path: path }, "Validation failed", true],
    (path) => ["edit", { path, edits: JSON.stringify(edits()) }, `Successfully replaced 1 block(s) in ${path}.`],
  ];

  const cost = { input: 0.0002, output: 0.0003, cacheRead: 0.0001, cacheWrite: 0, total: 0.0006 };
  const usage = { input: 412, output: 230, cacheRead: 48_000, cacheWrite: 0, totalTokens: 48_642, cost };
  const model = { api: "openai-completions", provider: "opencode-go", model: "deepseek-v4-pro", usage };
  const timestamp = new Date(0).toISOString();
  const line = (role, fields) => {
    const message = { role, ...fields, timestamp: 0 };
    return `${JSON.stringify({ type: "message", id: `${random(1e9)}`, parentId: `${random(1e9)}`, timestamp, message })}\n`;
  };
  const text = (words) => ({ type: "text", text: words });

  return () => {
    let file = `${JSON.stringify({ type: "session", version: 3, timestamp })}\n`;
    file += line("system", { content: "", toolsAdded: schemas.map(([name, parameters]) => ({ name, parameters })) });
    while (file.length < FILE_BYTES) {
      file += line("user", { content: [text(some(prose, 400))] });
      for (let turns = 1 + random(20); turns > 0; turns--) {
        const kinds = random(10) === 0 ? faulty : clean;
        const [name, values, output, isError = false] = kinds[random(kinds.length)](`src/module${random(1000)}.js`);
        const call = { type: "toolCall", id: `call_${random(1e9)}`, name, arguments: values };
        const content = [{ type: "thinking", thinking: some(prose, 1500) }, text(some(prose, 120)), call];
        file += line("assistant", { content, ...model, stopReason: "toolUse" });
        file += line("toolResult", { toolCallId: call.id, toolName: name, content: [text(output)], isError });
      }
      file += line("assistant", { content: [text(some(prose, 1200))], ...model, stopReason: "stop" });
    }
    return file;
  };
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

/** The median of `runs` runs of each, taken in turn with the files in the page cache. */
export function benchmarkAudit({ megabytes = 1000, runs = 3 } = {}) {
  const folder = mkdtempSync(join(tmpdir(), "pi-deepseek-tools-audit-"));
  try {
    const next = conversations();
    for (let file = 0; file < (megabytes * 1e6) / FILE_BYTES; file++)
      writeFileSync(join(folder, `${file}.jsonl`), next());
    const rounds = Array.from({ length: runs }, () => ({
      audit: measure([at("../js/cli.js"), "audit", "--json", folder]),
      node: measure(["--input-type=module", "-e", PARSE_LOOP, folder]),
    }));
    const median = (side) => rounds.map((round) => round[side]).sort((a, b) => a.seconds - b.seconds)[runs >> 1];
    const [{ stdout, ...audit }, { stdout: _, ...node }] = [median("audit"), median("node")];
    const { calls, wouldRepair } = Object.values(JSON.parse(stdout).models)[0];
    return { megabytes, calls, wouldRepair, audit, node, ratio: node.seconds / audit.seconds };
  } finally {
    rmSync(folder, { recursive: true });
  }
}
