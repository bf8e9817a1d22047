// Model-written calls that must have one effect in every host, whatever its tools' fields are called.
import assert from "node:assert/strict";
import { call } from "../support/model.js";

export const FILES = { "a.txt": "one\ntwo\nthree\nfour\n", "b.txt": "x x\n", "sub/keep.txt": "" };

export const REPAIRED = [
  call("read_file", { target_file: "a.txt", start_line: 2, end_line: 3 }),
  call("read", { arguments: { file: "b.txt", limit: "5", offset: null } }),
  call("edit", { path: "a.txt", edits: [{ oldText: "two", newText: "2" }] }),
  call("Edit", { filePath: "b.txt", old_str: "x", new_str: "y", replace_all: "true" }),
  call("write_file", { filename: "[notes.md](http://notes.md)", contents: '{"a": 1}' }),
  call("run_terminal_cmd", { cmd: "echo here > here.txt", cwd: "sub", description: "Mark the folder" }),
  call("Bash", { command: "sleep 0.3; echo in time > slow.txt", timeout_seconds: 20, description: "Wait" }),
  call("Bash", { command: "sleep 20; echo too late > late.txt", timeout_seconds: 1, description: "Wait" }),
  call("Grep", { regex: "fou.", glob: "a.*" }),
  call("find", { pattern: "**/keep.txt" }),
];

export function assertRepairs({ results, files }) {
  assert.match(results[0], /two[\s\S]*three/);
  assert.doesNotMatch(results[0], /\bone\b|four/);
  assert.match(results[1], /x x/);
  assert.match(results[8], /four/);
  assert.match(results[9], /keep\.txt/);
  const changed = { "a.txt": "one\n2\nthree\nfour\n", "b.txt": "y y\n", "notes.md": '{"a": 1}' };
  assert.deepEqual(
    files,
    { ...FILES, ...changed, "sub/here.txt": "here\n", "slow.txt": "in time\n" },
    results.join("\n"),
  );
}

/** Without the plugin a host drops the field that it does not know, and does something else than was asked. */
export const REFUSED = [
  call("read", { path: "a.txt" }),
  call("write", { path: "a.txt", file_path: "a.txt", content: "more\n", append: true }),
  call("bash", { command: "touch ran", description: "Try it", dry_run: true }),
  call("write", { path: "c.txt", file_path: "d.txt", content: "which?" }),
];

export function assertRefusals({ results, files }) {
  assert.deepEqual(files, FILES, results.join("\n"));
  assert.match(results.slice(1).join("\n"), /append[\s\S]*dry_run[\s\S]*path/);
}
