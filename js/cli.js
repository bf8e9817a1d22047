#!/usr/bin/env node
// The package's command: `pi-deepseek-tools audit`.
import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { loadNative, PACKAGE_ROOT } from "./native.js";
import { agentDir, readSettings } from "./pi/settings.js";

const HELP = `Usage: pi-deepseek-tools audit [--json] [PATH...]

Reads Pi's saved conversations and reports, for each model, which tool calls the
extension would have repaired or refused, and where a run stalled or looped.
It runs nothing and changes nothing. The report holds names and counts only.

  PATH           A .jsonl file, or a folder of them. By default Pi's own folder:
                 ~/.pi/agent/sessions, or sessions in $PI_CODING_AGENT_DIR
      --json     Print the report as JSON
  -h, --help     Print this help
  -v, --version  Print the version`;

const OPTIONS = /** @type {const} */ ({
  json: { type: "boolean" },
  help: { type: "boolean", short: "h" },
  version: { type: "boolean", short: "v" },
});
const PROGRESS_INTERVAL_MS = 250;
const CLEAR_LINE = "\r\x1b[K";

class UsageError extends Error {}

/** @param {string} path */
const readJson = (path) => JSON.parse(new TextDecoder().decode(readFileSync(path)));

/** @returns {{ sessionDir?: string }} */
function userSettings() {
  try {
    return readJson(join(agentDir(), "settings.json")) ?? {};
  } catch {
    return {};
  }
}

/** @param {string[]} paths @param {boolean} json */
async function audit(paths, json) {
  const native = loadNative();
  const settings = userSettings();
  const { models } = readSettings(native, settings).values();
  const moved = process.env.PI_CODING_AGENT_SESSION_DIR || settings.sessionDir;
  const ownFolder = moved?.replace(/^~(?=$|[\\/])/, homedir) || join(agentDir(), "sessions");

  const job = new native.Audit();
  const showProgress = () => process.stderr.write(`${CLEAR_LINE}${job.progress()}`);
  const timer = process.stderr.isTTY ? setInterval(showProgress, PROGRESS_INTERVAL_MS) : undefined;
  try {
    return await job.run(paths.length > 0 ? paths : [ownFolder], String(models), json);
  } finally {
    clearInterval(timer);
    if (timer) process.stderr.write(CLEAR_LINE);
  }
}

function main() {
  const { values, positionals, tokens } = parseArgs({ options: OPTIONS, strict: false, tokens: true });
  const unknown = tokens.find(
    (token) => token.kind === "option" && (!Object.hasOwn(OPTIONS, token.name) || token.inlineValue),
  );
  if (unknown) throw new UsageError(`Unknown option ${JSON.stringify(process.argv[unknown.index + 2])}.`);
  const [command, ...paths] = positionals;
  if (values.help || command === "help") return HELP;
  if (values.version) return readJson(join(PACKAGE_ROOT, "package.json")).version;
  if (command === "audit") return audit(paths, values.json === true);
  throw new UsageError(command ? `Unknown command ${JSON.stringify(command)}.` : "No command given.");
}

try {
  console.log(await main());
} catch (error) {
  const isUsage = error instanceof UsageError;
  console.error(`pi-deepseek-tools: ${/** @type {Error} */ (error).message}${isUsage ? `\n\n${HELP}` : ""}`);
  process.exitCode = isUsage ? 2 : 1;
}
