// The release workflow runs this on each platform's binary, with no package installed.
import assert from "node:assert/strict";
import { test } from "node:test";
import { createToolbox } from "../../js/core.js";

test("the addon loads and repairs a call", () => {
  const parameters = { type: "object", properties: { paths: { type: "array", items: { type: "string" } } } };
  const toolbox = createToolbox([{ name: "tag", parameters }]);
  const { calls } = toolbox.repairCall({ name: "tag", arguments: "{paths: ['a.py'],}" });
  assert.deepEqual(calls, [{ name: "tag", arguments: { paths: ["a.py"] } }]);
});
