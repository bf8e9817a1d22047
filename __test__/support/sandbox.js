// A scratch home, agent folder and project in which Pi talks to the scripted model only.
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, relative, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { startModel } from "./model.js";

export const PACKAGE = resolve(fileURLToPath(new URL("../..", import.meta.url)));
export const PI_CLI = resolve(
  process.env.PI_CLI ?? join(PACKAGE, "node_modules/@earendil-works/pi-coding-agent/dist/bundle/cli.js"),
);
export const BUILT_IN_TOOLS = ["read", "bash", "edit", "write", "grep", "find", "ls"];
const ECHO_TOOLS = fileURLToPath(new URL("echo-tools.js", import.meta.url));

/** Ids that Pi's catalog lacks but users configure, and models that must stay unaffected. */
const EXTRA_MODELS = {
  "opencode-go": ["deepseek-v4-flash", "kimi-k3.1-pro"],
  deepseek: ["deepseek-v4-flash"],
  gateway: ["gpt-5.5", "deepseek/deepseek-v4-pro"],
};

/** Writes `{ path: content }` under `folder`; content that is not a string is written as JSON. */
export function writeFiles(folder, files) {
  for (const [path, content] of Object.entries(files)) {
    fs.mkdirSync(dirname(join(folder, path)), { recursive: true });
    fs.writeFileSync(join(folder, path), typeof content === "string" ? content : JSON.stringify(content));
  }
}

export function readFiles(folder) {
  const files = fs.readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = files.map((entry) => join(entry.parentPath, entry.name)).sort();
  return Object.fromEntries(paths.map((path) => [relative(folder, path), fs.readFileSync(path, "utf8")]));
}

/**
 * - `extensions`: paths for settings.json; this package unless given, `[]` for stock Pi
 * - `files`, `agentFiles`: written to the project and to Pi's folder; `agentFiles` may be a function of the sandbox
 * - `tools`, `active`, `dryRun`: see echo-tools.js
 */
export async function createSandbox({
  extensions = [PACKAGE],
  env = {},
  settings = {},
  files = {},
  agentFiles = {},
  tools = [],
  active,
  dryRun,
} = {}) {
  const root = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "pi-deepseek-tools-")));
  const [agentDir, cwd] = [join(root, "agent"), join(root, "project")];
  const model = await startModel();
  const sandbox = {
    root,
    agentDir,
    cwd,
    model,
    env: {
      PATH: process.env.PATH,
      HOME: root,
      PI_OFFLINE: "1",
      PI_DEEPSEEK_DEBUG_BUILD: process.env.PI_DEEPSEEK_DEBUG_BUILD ?? "",
      PI_CODING_AGENT_DIR: agentDir,
      ECHO_TOOLS: join(root, "tools.json"),
      ...env,
    },
    writeSettings: (more) =>
      writeFiles(agentDir, {
        "settings.json": {
          extensions: [...extensions, ECHO_TOOLS],
          defaultTools: BUILT_IN_TOOLS,
          compaction: { enabled: false },
          enableInstallTelemetry: false,
          ...more,
        },
      }),
    remove() {
      model.stop();
      fs.rmSync(root, { recursive: true, force: true, maxRetries: 3 });
    },
  };
  const providers = Object.entries(EXTRA_MODELS).map(([name, ids]) => [
    name,
    {
      baseUrl: model.baseUrl,
      apiKey: "test-key",
      api: "openai-completions",
      models: ids.map((id) => ({ id, contextWindow: 1e8 })),
    },
  ]);
  fs.mkdirSync(cwd);
  sandbox.writeSettings(settings);
  writeFiles(root, { "tools.json": { tools, active, dryRun } });
  writeFiles(agentDir, { "models.json": { providers: Object.fromEntries(providers) } });
  writeFiles(agentDir, typeof agentFiles === "function" ? agentFiles(sandbox) : agentFiles);
  writeFiles(cwd, files);
  return sandbox;
}
