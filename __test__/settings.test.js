import assert from "node:assert/strict";
import { test } from "node:test";
import { piFor, printPi } from "./support/pi.js";

const env = { PI_DEEPSEEK_TOOLS_REPAIR_ENABLED: "maybe", PI_DEEPSEEK_TOOLS_RECOVERY: " Off " };
const NOTICE =
  "pi-deepseek-tools: PI_DEEPSEEK_TOOLS_REPAIR_ENABLED must be 1/0, true/false, on/off or yes/no. Using the default.";

test("a bad value gives one notice in the UI", async (t) => {
  const pi = await piFor(t, { env });
  await pi.prompt([]);
  assert.deepEqual(pi.notices, [NOTICE]);
  assert.equal(pi.stderr(), "");
});

test("print mode puts the notice on stderr, and nothing else", async () => {
  const { stdout, stderr, code } = await printPi({ env });
  assert.deepEqual({ stdout, stderr, code }, { stdout: "Done.\n", stderr: `${NOTICE}\n`, code: 0 });
});
