// Model-written replies that must have one effect in every host, whatever its tools' fields are called.
import { call } from "../support/model.js";

export const FILES = {
  "a.txt": "one\ntwo\nthree\nfour\n",
  "b.txt": "x x\n",
  "sub/keep.txt": "",
  "sum.js": "export function sum(items) {\n  const total = add(\n    items,\n    0\n  );\n  return total;\n}\n",
};

const parameter = ([name, value]) => `<｜DSML｜parameter name="${name}" string="true">${value}</｜DSML｜parameter>\n`;
export const leak = (tool, args) =>
  `<｜DSML｜tool_calls>\n<｜DSML｜invoke name="${tool}">\n${Object.entries(args).map(parameter).join("")}</｜DSML｜invoke>\n</｜DSML｜tool_calls>`;
export const leakedWrite = (path) => leak("write", { path, content: "leaked" });
const read = (path) => call("read", { path });
const write = (path, content, more) => ({ name: "write", arguments: { path, content, ...more } });
const edit = (path, old_string, new_string) => call("edit", { path, old_string, new_string });
const say = (word) => JSON.stringify({ command: `echo ${word}`, description: "Say it" });
const ECHO = leakedWrite("echo.txt").replaceAll("\n", "");

/**
 * - `files`: what the project holds beside `FILES`; `changed`: all that differs afterwards
 * - `results`: a pattern for each of the calls' results, by position
 * - `told`: a pattern for each message of ours to the model; there are no others
 * - `texts`, `reasoning`: what the stored replies hold, where that is not empty
 * - `requests`: how often the model is asked, if that is not once for each reply and once more
 * - `runs`: how many runs Pi takes, where it can only go on by starting another
 */
export const CASES = [
  {
    name: "calls in other harnesses' words have the effect that was meant",
    replies: [
      call("read_file", { target_file: "a.txt", start_line: 2, end_line: 3 }),
      call("read", { arguments: { file: "b.txt", limit: "5", offset: null } }),
      call("edit", { path: "a.txt", edits: [{ oldText: "two", newText: "2" }] }),
      call("Edit", { filePath: "b.txt", old_str: "x", new_str: "y", replace_all: "true" }),
      call("write_file", { filename: "[notes.md](http://notes.md)", contents: '{"a": 1}' }),
      call("run_terminal_cmd", { cmd: "echo here > here.txt", description: "Mark the folder" }),
      call("Bash", { command: "sleep 0.3; echo in time > slow.txt", timeout_seconds: 20, description: "Wait" }),
      call("Bash", { command: "sleep 20; echo too late > late.txt", timeout_seconds: 1, description: "Wait" }),
      call("Grep", { regex: "fou.", glob: "a.*" }),
      call("find", { pattern: "**/keep.txt" }),
    ],
    results: { 0: /^(?![\s\S]*(\bone\b|four))[\s\S]*two[\s\S]*three/, 1: /x x/, 8: /four/, 9: /keep\.txt/ },
    changed: {
      "a.txt": "one\n2\nthree\nfour\n",
      "b.txt": "y y\n",
      "notes.md": '{"a": 1}',
      "here.txt": "here\n",
      "slow.txt": "in time\n",
    },
  },
  {
    // Without the plugin a host drops the field that it does not know, and does something else than was asked.
    name: "a call with no single reading does not run",
    replies: [
      read("a.txt"),
      { calls: [write("a.txt", "more\n", { append: true })] },
      call("bash", { command: "touch ran", description: "Try it", dry_run: true }),
      { calls: [write("c.txt", "which?", { file_path: "d.txt" })] },
    ],
    results: { 1: /append/, 2: /dry_run/, 3: /path/ },
  },
  {
    name: "a refusal stops only its own call, and not a later one with its id",
    replies: [
      { calls: [{ ...write("no.txt", "c", { append: true }), id: "same" }, write("yes.txt", "c")] },
      { calls: [{ ...write("next.txt", "c"), id: "same" }] },
    ],
    changed: { "yes.txt": "c", "next.txt": "c" },
  },
  {
    name: "broken JSON is read, calls that ran together keep their order, and a cut-off one is refused",
    replies: [
      call("write", "{'path': 'loose.txt', content: 'loose',}"),
      call("write", '{"path": "quotes.txt", "content": "she said "stop" and left"}'),
      { calls: [say("first") + say("second"), say("third")].map((text) => ({ name: "bash", arguments: text })) },
      call("write", '{"path": "cut.txt", "content": "half a fi'),
    ],
    results: { 2: /first/, 3: /second/, 4: /third/, 5: /cut off/ },
    changed: { "loose.txt": "loose", "quotes.txt": 'she said "stop" and left' },
  },
  {
    name: "no call runs of a reply that the token limit cut off, and the run goes on",
    replies: [
      {
        calls: [write("whole.txt", "w"), { name: "write", arguments: '{"path": "cut.txt", "content": "ha' }],
        finish: "length",
      },
      { calls: [write("first.txt", "1")] },
      { calls: [write("second.txt", "2")] },
    ],
    changed: { "first.txt": "1", "second.txt": "2" },
  },
  {
    name: "a leaked call runs as the answer or at the end of the reasoning, which is replayed as reasoning",
    replies: [
      { reasoning: "First thought.", text: leakedWrite("text.txt") },
      { reasoning: `Second thought.\n${leakedWrite("thought.txt")}` },
    ],
    changed: { "text.txt": "leaked", "thought.txt": "leaked" },
    texts: [],
    reasoning: ["First thought.", "Second thought."],
  },
  {
    name: "a leaked call after prose runs at once if it only reads",
    replies: [{ text: `Let me look.\n${leak("read", { path: "b.txt" })}` }],
    results: { 0: /x x/ },
    texts: ["Let me look."],
  },
  {
    name: "an example of a call is asked about, and its text stays",
    replies: [{ text: `Like this:\n${leakedWrite("example.txt")}` }],
    told: [/write[\s\S]*fence/],
    texts: [`Like this:\n${leakedWrite("example.txt")}`],
  },
  {
    name: "a call that is sent again when asked runs, and so do the route's later leaks",
    replies: ["one.txt", "one.txt", "two.txt"].map((path) => ({ text: `Writing it.\n${leakedWrite(path)}` })),
    told: [/write/],
    changed: { "one.txt": "leaked", "two.txt": "leaked" },
  },
  {
    name: "an echo of a file does not run",
    files: { "sample.txt": ECHO },
    replies: [read("sample.txt"), { text: ECHO }],
    told: [/write/],
  },
  {
    name: "a final answer is left alone, with markup in a code fence",
    replies: [{ text: `It looks like this:\n\`\`\`\n${leakedWrite("fenced.txt")}\n\`\`\`` }],
    requests: 1,
  },
  {
    name: "think tags move to the reasoning",
    replies: [{ text: "<think>Which file?</think>The first one.", ...read("a.txt") }],
    texts: ["The first one."],
  },
  {
    name: "a doubtful write is asked about, and runs when it is sent again",
    replies: [
      read("a.txt"),
      read("b.txt"),
      ...["a.txt", "b.txt", "b.txt"].map((path) => ({ calls: [write(path, "")] })),
    ],
    results: { 2: /Not run/, 3: /Not run/ },
    changed: { "b.txt": "" },
  },
  {
    name: "a drifted edit changes only what it meant to",
    replies: [read("sum.js"), edit("sum.js", "const total = add(items, 0);", "const total = add(items, 1);")],
    changed: { "sum.js": FILES["sum.js"].replace("0", "1") },
  },
  {
    name: "a drifted edit keeps a file's tabs and line ends",
    files: { "crlf.js": "if (a) {\r\n\tone();\r\n\ttwo();\r\n}\r\n" },
    replies: [read("crlf.js"), edit("crlf.js", "  one();\n  two();", "  one(1);\n  two();")],
    changed: { "crlf.js": "if (a) {\r\n\tone(1);\r\n\ttwo();\r\n}\r\n" },
  },
  {
    name: "a missed edit, a missing path and an unknown tool each get a hint",
    replies: [
      read("sum.js"),
      edit("sum.js", "    0\n  );\n  return result;\n}", "    0\n  );\n  return -result;\n}"),
      read("keep.txt"),
      call("deploy_site", {}),
    ],
    results: { 1: /return total;/, 2: /sub\/keep\.txt/, 3: /\bread\b[\s\S]*\bwrite\b/ },
  },
  {
    name: "a dead reply is asked for again and not stored, and the second time the model is told why",
    replies: [{ reasoning: "Hm." }, { reasoning: "Hm, hm." }, { calls: [write("alive.txt", "yes")] }],
    told: [/answer/],
    changed: { "alive.txt": "yes" },
    reasoning: [],
  },
  {
    name: "a run of dead replies ends",
    replies: Array(6).fill({ reasoning: "Hm." }),
    told: [/answer/],
    requests: 3,
  },
  {
    name: "a reply that only announces its step is nudged",
    replies: [{ text: "Now I will write the file:" }, { calls: [write("nudged.txt", "yes")] }],
    told: [/./],
    changed: { "nudged.txt": "yes" },
    texts: ["Now I will write the file:"],
  },
  {
    name: "an error in mid-stream is retried",
    replies: [{ text: "Half an ans", error: "the worker went away" }, { calls: [write("retried.txt", "yes")] }],
    changed: { "retried.txt": "yes" },
  },
  {
    name: "a loop of failing calls ends, though its calls vary",
    replies: Array.from({ length: 14 }, (_, round) => call("write", { content: `attempt ${round}` })),
    requests: 10,
  },
  {
    name: "a runaway reply is cut, and the run goes on",
    replies: [
      { text: `The plan is ready.\n${"I will check it again.\n".repeat(3000)}` },
      { calls: [write("on.txt", "on")] },
    ],
    runs: 2,
    told: [/repeat/],
    changed: { "on.txt": "on" },
    texts: [/^The plan is ready\.[\s\S]{0,2000}$/],
  },
];
