// The release workflow runs this on each platform's binary, with no package installed.
import assert from "node:assert/strict";
import { test } from "node:test";
import { createToolbox } from "../../js/core.js";

test("the addon loads, and repairs a call", () => {
  const parameters = { type: "object", properties: { limit: { type: "integer", minimum: 1 } } };
  const { calls } = createToolbox([{ name: "ls", parameters }]).repairCall({ name: "LS", arguments: "{limit: '2'}" });
  assert.deepEqual(calls, [{ name: "ls", arguments: { limit: 2 } }]);
});
