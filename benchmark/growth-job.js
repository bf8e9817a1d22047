// One measurement for growth.js: `growth-job.js JOB SCALE` prints it as JSON.
import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createToolbox } from "../js/core.js";
import { loadNative } from "../js/native.js";
import { at, microseconds } from "./measure.js";

const [name, scale] = process.argv.slice(2);
const schemas = Object.entries(JSON.parse(readFileSync(at("../src/host/pi_tools.json"), "utf8")));
const toolbox = createToolbox(schemas.map(([name, parameters]) => ({ name, parameters })));
const native = loadNative();
const cwd = mkdtempSync(join(tmpdir(), "pi-deepseek-tools-growth-"));
const lines = (count) =>
  Array.from({ length: count * scale }, (_, line) => `\tlog("step ${line}", { at: [${line}] });\n`).join("");

/** Each gives its input, and a run that says whether it did the whole job. */
const jobs = {
  markup() {
    const parameter = (key, value) => `<｜DSML｜parameter name="${key}" string="true">${value}</｜DSML｜parameter>\n`;
    const text = `<｜DSML｜invoke name="write">\n${parameter("path", "a")}${parameter("content", lines(120))}</｜DSML｜invoke>`;
    return [text, () => toolbox.repairReply({ text }).calls.length === 1];
  },
  "broken JSON"() {
    const text = `{"path": "a", "content": "${lines(120)}"}`;
    return [text, () => toolbox.repairCall({ name: "write", arguments: text }).status === "repaired"];
  },
  anchoring() {
    const file = lines(600);
    writeFileSync(join(cwd, "a"), file);
    const specs = schemas.map(([name, parameters]) => ({
      name,
      parameters: JSON.stringify(parameters),
      piBuiltIn: true,
    }));
    const inPi = native.createToolbox(specs, true, cwd);
    const oldText = file.split("\n").slice(-4, -1).join("\n").replaceAll("\t", "  ");
    return [file, () => inPi.judgeCall("edit", { path: "a", edits: [{ oldText, newText: "  done();" }] }) !== null];
  },
  "shell parsing"() {
    const command = `rg ${"a".repeat(9 * scale)}`;
    const tools = schemas.map(([name, { properties }]) => ({
      name,
      description: "",
      fields: Object.keys(properties),
      exposure: "direct",
      active: true,
    }));
    const toolset = new native.Toolset(tools, false, cwd);
    return [command, () => new native.StrictMode().judge(toolset, cwd, "bash", { command }) !== null];
  },
};

if (name === "calls") {
  const sizes = [];
  for (let count = 1; count <= 100_000; count++) {
    toolbox.repairCall({
      name: "write_file",
      arguments: { file_path: `${count}.md`, content: String(count).repeat(400) },
    });
    if (![10_000, 50_000, 100_000].includes(count)) continue;
    globalThis.gc();
    sizes.push(process.memoryUsage.rss() / 1e6);
  }
  console.log(JSON.stringify(sizes));
} else {
  const [input, run] = jobs[name]();
  assert.ok(run());
  const megabytes = process.resourceUsage().maxRSS / 1e3;
  console.log(JSON.stringify({ bytes: Buffer.byteLength(input), ms: microseconds({ run }).run / 1e3, megabytes }));
}
rmSync(cwd, { recursive: true });
