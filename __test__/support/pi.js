// Drives the real Pi CLI in a sandbox.
import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { text as readText } from "node:stream/consumers";
import { createSandbox, PI_CLI, readFiles, writeFiles } from "./sandbox.js";

export const MODEL = "opencode-go/deepseek-v4-pro";
const TIMEOUT_MS = 120_000;

function spawnPi(sandbox, { model = MODEL, args = [], cli = PI_CLI, persist = false }, modeArgs) {
  const all = [cli, ...(persist ? [] : ["--no-session"]), "--model", model, ...args, ...modeArgs];
  return spawn(process.execPath, all, { cwd: sandbox.cwd, env: sandbox.env });
}

/** Runs `pi -p` once. Takes the options of `startPi`, with `replies` and `message`. */
export async function printPi({ replies = [], message = "Go on.", ...options } = {}) {
  const sandbox = options.sandbox ?? (await createSandbox(options));
  try {
    sandbox.model.play(replies);
    const child = spawnPi(sandbox, options, ["-p", message]);
    child.stdin.end();
    const [stdout, stderr, [code]] = await Promise.all([
      readText(child.stdout),
      readText(child.stderr),
      once(child, "exit"),
    ]);
    return { stdout, stderr, code, requests: sandbox.model.requests, files: readFiles(sandbox.cwd) };
  } finally {
    if (!options.sandbox) sandbox.remove();
  }
}

/**
 * Starts Pi in RPC mode. Call `stop()` when done. Takes the options of `createSandbox`, or a `sandbox` that outlives
 * this Pi, and `model`, `args`, `cli` and `persist` (save the conversation).
 */
export async function startPi(options = {}) {
  const sandbox = options.sandbox ?? (await createSandbox(options));
  const child = spawnPi(sandbox, options, ["--mode", "rpc"]);
  const records = new EventEmitter();
  const exited = once(child, "exit");
  const notices = [];
  let events = [];
  let stderr = "";
  let pending = "";
  child.stdin.on("error", () => {});
  child.stderr.setEncoding("utf8").on("data", (text) => {
    stderr += text;
  });
  child.stdout.setEncoding("utf8").on("data", (text) => {
    const lines = text.split("\n");
    lines[0] = pending + lines[0];
    pending = lines.pop();
    for (const record of lines.filter(Boolean).map((line) => JSON.parse(line))) {
      if (record.type !== "message_update") events.push(record);
      if (record.method === "notify") notices.push(record.message);
      records.emit(record.type === "response" ? record.id : record.type, record);
    }
  });

  const died = exited.then(([code, signal]) => Promise.reject(new Error(`Pi exited (${signal ?? code}): ${stderr}`)));
  died.catch(() => {});
  /** The next RPC record of a type. */
  const next = async (name) =>
    (await Promise.race([once(records, name, { signal: AbortSignal.timeout(TIMEOUT_MS) }), died]))[0];

  let commandCount = 0;
  async function command(type, fields = {}) {
    const id = `command-${++commandCount}`;
    child.stdin.write(`${JSON.stringify({ id, type, ...fields })}\n`);
    const response = await next(id);
    if (!response.success) throw new Error(`${type}: ${response.error}`);
    return response.data;
  }

  /** Starts a new conversation in a project that holds just `files`. */
  async function reset({ files = {}, tools, active, dryRun } = {}) {
    for (const name of readdirSync(sandbox.cwd)) rmSync(join(sandbox.cwd, name), { recursive: true });
    writeFiles(sandbox.cwd, files);
    writeFiles(sandbox.root, { "tools.json": { tools, active, dryRun } });
    await command("new_session");
  }

  /** Sends one prompt, to which the model gives `replies`. */
  async function prompt(replies, message = "Go on.") {
    sandbox.model.play(replies);
    events = [];
    const settled = next("agent_settled");
    settled.catch(() => {});
    const response = await command("prompt", { message });
    if (response?.disposition !== "handled") await settled;
    const messages = events.filter((event) => event.type === "message_end").map((event) => event.message);
    const results = messages
      .filter((entry) => entry.role === "toolResult")
      .map(({ toolName, isError, content }) => ({
        tool: toolName,
        isError,
        text: content.map((block) => block.text ?? "").join("\n\n"),
      }));
    return { results, messages, events, requests: sandbox.model.requests, files: readFiles(sandbox.cwd) };
  }

  async function stop() {
    child.kill("SIGTERM");
    await exited;
    if (!options.sandbox) sandbox.remove();
  }

  await command("get_state").catch((error) => stop().then(() => Promise.reject(error)));
  const reload = () => prompt([], "/reload-now");
  return { sandbox, cwd: sandbox.cwd, notices, reset, prompt, reload, command, next, stop, stderr: () => stderr };
}

/** `startPi` for one test, stopped when it ends. */
export async function piFor(test, options) {
  const pi = await startPi(options);
  test.after(pi.stop);
  return pi;
}
