// The release workflow runs this on each platform's binary, with no package installed.
import assert from "node:assert/strict";
import { test } from "node:test";
import { loadNative, PACKAGE_ROOT } from "../../js/native.js";

test("the addon loads, and its Rust and C code both run", () => {
  const { StrictMode, Toolset } = loadNative();
  const ls = { name: "ls", description: "", fields: ["path"], exposure: "direct", active: true };
  const block = new StrictMode().judge(new Toolset([ls], false, ""), PACKAGE_ROOT, "bash", { command: "ls 'js'" });
  assert.match(block.reason, /ls\(\{"path":"js"\}\)/);
});
