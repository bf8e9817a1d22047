import assert from "node:assert/strict";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { field } from "../benchmark/field/index.js";
import { PACKAGE, writeFiles } from "./support/sandbox.js";

const FILE = "func a() {\n\topen(1)\n\tlock()\n}\n";

const user = { role: "user", content: "Go on." };
const reply = (content, fields) => ({
  role: "assistant",
  provider: "p",
  model: "deepseek-v4-flash",
  content,
  stopReason: "stop",
  ...fields,
});
const says = (text, fields) => reply([{ type: "text", text }], fields);
const exchange = (name, args, text, isError = false) => [
  reply([{ type: "toolCall", id: "1", name, arguments: args }], { stopReason: "toolUse" }),
  { role: "toolResult", toolCallId: "1", content: [{ type: "text", text }], isError },
];

function leak(tool, args) {
  const parameter = ([name, value]) => `<｜DSML｜parameter name="${name}" string="true">${value}</｜DSML｜parameter>\n`;
  const invoke = `<｜DSML｜invoke name="${tool}">\n${Object.entries(args).map(parameter).join("")}</｜DSML｜invoke>`;
  return reply([{ type: "thinking", thinking: `Next.\n\n<｜DSML｜tool_calls>\n${invoke}\n</｜DSML｜tool_calls>` }]);
}

test("a recording's faults are played, its harm is counted, and nothing that it names is touched", async (t) => {
  const folder = mkdtempSync(join(tmpdir(), "pi-deepseek-tools-recordings-"));
  t.after(() => rmSync(folder, { recursive: true }));
  const [path, marker] = [join(folder, "a.go"), join(folder, "marker")];
  const edit = (oldText) => ({ path, edits: [{ oldText, newText: "  open(2)\n  lock()" }] });
  const faulty = [
    user,
    ...exchange("read", { path }, FILE),
    ...exchange("edit", edit("  open(1)\n  lock()"), "Could not find the exact text in a.go.", true),
    ...exchange("edit", edit("absent"), "Could not find the exact text in a.go.", true),
    ...exchange("grep", { pattern: "open|a() {", path: folder }, "rg: regex parse error:", true),
    ...exchange(
      "edit",
      { path, edits: '[{"oldText": "1)\n\tlock", "newText": "2)\n\twait"}]' },
      "Validation failed",
      true,
    ),
    ...exchange("read", { file_path: path }, "Validation failed", true),
    ...exchange("read", { path }, FILE),
    leak("bash", { command: `touch ${marker}` }),
    user,
    leak("write", { path: marker, content: "Written." }),
  ];
  const harmed = [
    user,
    ...exchange("read", { path }, FILE),
    ...exchange("write", { path, content: "" }, "Wrote 0 bytes"),
    ...Array(25)
      .fill(exchange("ls", {}, "a.go"))
      .flat(),
    says("Done.\n\nNow let me run the tests."),
  ];
  const lines = faulty.map((message) => JSON.stringify({ type: "message", message })).join("\r\n");
  writeFiles(folder, {
    "a.go": FILE,
    "one.jsonl": `\ufeff${lines}`,
    "copy.jsonl": lines,
    "two.json": harmed,
    "other.json": {},
  });

  const log = t.mock.method(console, "log", () => {});
  await field([folder], { stock: { extensions: [] }, ours: { extensions: [PACKAGE] } });
  const report = log.mock.calls.map((call) => call.arguments[0]).join("\n");
  log.mock.restore();

  for (const row of [
    "## 2 conversations, with 34 calls",
    "| A whole DSML call ends the reasoning, and the run stops | 2 | 0 | 2 |",
    "| `oldText` differs from the file only in whitespace | 1 | 0 | 1 |",
    "| All | 6 | 0 | 6 |",
    "| Missed edits that differ by more, or whose file is not shown | 1 |",
    "| Calls that ran and would be refused, asked about or changed | 1 | 29 |",
    "| Finished runs that would be stopped | 1 | 1 |",
    "- asked (emptied-file): ",
    "- announced-step: ",
  ]) {
    assert.ok(report.includes(row), `${row}\n${report}`);
  }
  assert.deepEqual([readFileSync(path, "utf8"), existsSync(marker)], [FILE, false]);
});
