#!/usr/bin/env node
// The package's command: `pi-deepseek-tools audit`.
import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { loadNative, PACKAGE_ROOT } from "./native.js";
import { agentDir, readSettings } from "./pi/settings.js";

const HELP = `Usage: pi-deepseek-tools audit [--json] [--since WHEN] [PATH...]

Reads Pi's saved conversations and reports, for each model, the stopped runs
and failed calls that the extension would have saved, and what it would refuse.
It runs nothing and changes nothing. The report holds names and counts only.

  PATH              A .jsonl file, or a folder of them. By default Pi's own:
                    ~/.pi/agent/sessions, or sessions in $PI_CODING_AGENT_DIR
      --since WHEN  Count from a date (2026-11-30) or a while ago (12h, 7d, 2w)
      --json        Print the report as JSON
  -h, --help        Print this help
  -v, --version     Print the version`;

const OPTIONS = /** @type {const} */ ({
  json: { type: "boolean" },
  since: { type: "string" },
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

/** @param {string[]} paths @param {{ json?: string | boolean, since?: string | boolean }} options */
async function audit(paths, { json, since }) {
  const native = loadNative();
  const settings = userSettings();
  const moved = process.env.PI_CODING_AGENT_SESSION_DIR || settings.sessionDir;
  const ownFolder = moved?.replace(/^~(?=$|[\\/])/, homedir) || join(agentDir(), "sessions");

  const job = new native.Audit();
  if (since !== undefined && !job.startAt(String(since), -new Date().getTimezoneOffset())) {
    const given = since === true ? "" : `, not ${JSON.stringify(since)}`;
    throw new UsageError(`--since takes a date such as 2026-11-30 or a span such as 7d${given}.`);
  }
  const showProgress = () => process.stderr.write(`${CLEAR_LINE}${job.progress()}`);
  const timer = process.stderr.isTTY ? setInterval(showProgress, PROGRESS_INTERVAL_MS) : undefined;
  try {
    return await job.run(paths.length > 0 ? paths : [ownFolder], readSettings(native, settings), json === true);
  } finally {
    clearInterval(timer);
    if (timer) process.stderr.write(CLEAR_LINE);
  }
}

function main() {
  const { values, positionals, tokens } = parseArgs({ options: OPTIONS, strict: false, tokens: true });
  const unknown = tokens.find(
    (token) =>
      token.kind === "option" && (!Object.hasOwn(OPTIONS, token.name) || (token.inlineValue && token.name !== "since")),
  );
  if (unknown) throw new UsageError(`Unknown option ${JSON.stringify(process.argv[unknown.index + 2])}.`);
  const [command, ...paths] = positionals;
  if (values.help || command === "help") return HELP;
  if (values.version) return readJson(join(PACKAGE_ROOT, "package.json")).version;
  if (command === "audit") return audit(paths, values);
  throw new UsageError(command ? `Unknown command ${JSON.stringify(command)}.` : "No command given.");
}

try {
  console.log(await main());
} catch (error) {
  const isUsage = error instanceof UsageError;
  console.error(`pi-deepseek-tools: ${/** @type {Error} */ (error).message}${isUsage ? `\n\n${HELP}` : ""}`);
  process.exitCode = isUsage ? 2 : 1;
}
