// Block, Serena call and read, with the real Serena behind each kind of connection. Run by `npm run test:serena`.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { call } from "../support/model.js";
import { APP, followBlock, guidanceIn, isBlock, READ_APP, STRICT } from "../support/navigation.js";
import { piFor } from "../support/pi.js";
import { PACKAGE } from "../support/sandbox.js";

const { SERENA, PYRIGHT, MCP_ADAPTER } = process.env;

const files = {
  "src/app.py": APP,
  "src/util.py": "def add(a, b):\n    return a + b\n",
  "src/main.rs": "fn main() {}\n",
  ".serena/project.yml": "project_name: project\nlanguage_servers: [python]\n",
};

function serenaFiles({ agentDir, cwd }, { name = "serena", repl, server, adapter }) {
  const mcpServers = {
    [name]: {
      command: SERENA,
      args: ["start-mcp-server", "--context", "ide", "--project", cwd, "--enable-web-dashboard", "false"],
      env: { SERENA_USAGE_REPORTING: "false", SERENA_HOME: join(agentDir, "serena") },
      ...server,
    },
  };
  return {
    "mcp.json": { mcpServers, settings: adapter },
    "serena/serena_config.yml": {
      agent_interface: repl ? "REPL" : "tools",
      web_dashboard: false,
      web_dashboard_open_on_launch: false,
      projects: [],
      trusted_project_path_patterns: [cwd],
      ls_specific_settings: { python: { ls_path: PYRIGHT } },
    },
  };
}

const CONNECTIONS = {
  "direct exposure": { server: { exposure: "direct" }, names: "`mcp__serena__find_symbol`" },
  "codemode, under another name": { name: "code-nav", names: "`tools.mcp__code_nav__find_symbol`" },
  "the REPL": { repl: true, server: { exposure: "direct" }, names: "`mcp__serena__serena_repl`" },
  "the REPL in codemode": { repl: true, names: "`tools.mcp__serena__serena_repl`" },
  "pi-mcp-adapter's proxy": { adapter: {}, names: "`serena_find_symbol`" },
  "pi-mcp-adapter's proxy, with no prefix": { adapter: { toolPrefix: "none" }, names: "`serena_find_symbol`" },
  "pi-mcp-adapter's proxy, to the REPL under another name": {
    adapter: {},
    repl: true,
    name: "code-nav",
    names: "serena_repl`",
  },
  "pi-mcp-adapter's direct tools": { adapter: { toolPrefix: "none", directTools: true }, names: "`find_symbol`" },
};

for (const [title, connection] of Object.entries(CONNECTIONS)) {
  test(title, async (t) => {
    const pi = await piFor(t, {
      env: STRICT,
      files,
      extensions: connection.adapter ? [PACKAGE, MCP_ADAPTER] : [PACKAGE],
      agentFiles: (sandbox) => serenaFiles(sandbox, connection),
    });
    const read = (path) => call("read", { path });
    const { results, requests } = await pi.prompt([read("src/main.rs"), READ_APP, followBlock, read("src/util.py")]);
    const guidance = guidanceIn(requests[0]);
    assert.ok(guidance.includes(connection.names), guidance);
    assert.deepEqual(results.map(isBlock), [false, true, false, false]);
    assert.match(results[2].text, /Greeter/);
    assert.match(results[3].text, /def add/);
    assert.equal(guidanceIn((await pi.prompt([])).requests[0]), guidance);
  });
}
