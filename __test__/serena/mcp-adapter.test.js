// Repair behind the real pi-mcp-adapter's default proxy.
import assert from "node:assert/strict";
import { test } from "node:test";
import { call } from "../support/model.js";
import { standInServer } from "../support/navigation.js";
import { piFor } from "../support/pi.js";
import { PACKAGE } from "../support/sandbox.js";

const properties = { hive: { type: "string" }, dry_run: { type: "boolean" }, limit: { type: "integer" } };
const hives = standInServer(["cull"], {
  env: { INPUT_SCHEMA: JSON.stringify({ type: "object", properties, required: ["hive"] }) },
});
const MEANT = { hive: "north", dry_run: true };

async function start(t) {
  const pi = await piFor(t, {
    extensions: [PACKAGE, process.env.MCP_ADAPTER],
    agentFiles: { "mcp.json": { mcpServers: { hives } } },
  });
  await pi.prompt([call("mcp", { connect: "hives" })]);
  return async (name, args) => (await pi.prompt([call(name, args)])).results[0].text;
}

test("the envelope and the call inside it are repaired", async (t) => {
  const run = await start(t);
  for (const [name, args] of [
    ["mcp", { tool: "hives_cull", args: { hive: "north", dryRun: true } }],
    ["mcp", { tool: "hives_cull", args: "{hive: 'north', dry_run: 'true',}" }],
    ["mcp", { tool: "hives_cull", arguments: MEANT }],
    ["mcp", { name: "cull", server: "hives", params: JSON.stringify(MEANT) }],
    ["mcp", { tool: "hives_cull", hive: "north", dryRun: true }],
    ["mcp", { args: { tool: "hives_cull", args: MEANT } }],
    ["mcp__hives", { tool: "cull", args: '{"hive": "north", "dryRun": true, "limit": null}' }],
  ]) {
    assert.equal(await run(name, args), `ran cull ${JSON.stringify(MEANT)}`, JSON.stringify(args));
  }
});

test("what has no reading does not reach the server", async (t) => {
  const run = await start(t);
  const cull = (args) => run("mcp", { tool: "hives_cull", args });
  assert.match(await cull({ hive: "north", dry_run: false, dryRun: true }), /Not run: `args.dry_run` disagrees/);
  assert.match(await cull('{"hive": "nor'), /Not run: `args` is cut off/);
  assert.match(await cull({ limit: 2.5 }), /Expected parameters/);
  assert.match(await run("mcp", { search: "cull", limit: 1 }), /hives_cull/);
});
