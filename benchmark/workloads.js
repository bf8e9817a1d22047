// Inputs for each feature, at any scale. Scale 1 is an ordinary size, and 100 far beyond one.
import { call } from "../__test__/support/model.js";
import { corpus, seeded } from "./measure.js";

/**
 * @typedef {{ name: string, arguments: any }} Call
 * @typedef {{ reasoning?: string, text?: string, calls?: Call[], output?: string, failed?: boolean }} Turn A reply, and
 *   the result of each of its calls. Only a call with an `output` runs in real Pi, where it gives much the same.
 * @typedef {object} Workload
 * @property {Turn[]} turns
 * @property {Turn[]} [history] stored before a resume
 * @property {Record<string, string>} [files]
 * @property {boolean} [needsHost] The library has no guards and reads no files.
 * @property {(calls: Call[], additions: string) => boolean} isDone Given the calls that would run, and the results.
 */

/** Each host's words for an edit whose old text is not in the file. */
export const MISSED = {
  pi: "Could not find the exact text in a.js.",
  opencode: "Could not find oldString in a.js.",
  dsh: 'Error: old_string was not found in "a.js"',
};

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const code = (lines) => times(lines, (line) => `\tlog("step ${line}", { at: [${line}] });\n`).join("");

function prose(bytes) {
  const [text, { some }] = [corpus("docs", ".md").replaceAll("```", ""), seeded()];
  return times(Math.ceil(bytes / 220), () => some(text, 400)).join("\n");
}

function markup(calls) {
  const parameter = ([key, value]) => `<｜DSML｜parameter name="${key}" string="true">${value}</｜DSML｜parameter>\n`;
  const invoke = (args) =>
    `<｜DSML｜invoke name="write">\n${Object.entries(args).map(parameter).join("")}</｜DSML｜invoke>\n`;
  return `<｜DSML｜tool_calls>\n${calls.map(invoke).join("")}</｜DSML｜tool_calls>`;
}

/** A file of `count` functions of 500 bytes, and an edit for each whose old text `drift` has changed. */
function editing(count, drift) {
  const place = (index) => `\tsave(\n\t\trecords[${index}],\n\t\t"draft",\n\t);`;
  const file = times(count, (index) => `function step${index}() {\n${code(15)}${place(index)}\n}\n`).join("\n");
  const edits = times(count, (index) => drift(place(index))).map((oldText) => ({
    oldText,
    newText: oldText.replace("draft", "final"),
  }));
  const isDone = ([made]) => made?.arguments.edits.every(({ oldText }) => oldText.includes("\t"));
  return { files: { "a.js": file }, turns: [call("edit", { path: "a.js", edits })], needsHost: true, isDone };
}

const misindented = (text) => text.replaceAll("\t", "  ");
const oneCall = (calls) => calls.length === 1;

/** @type {Record<string, (scale: number) => Workload>} */
export const WORKLOADS = {
  "A long leaked call": (scale) => ({
    turns: [{ text: markup([{ path: "a.js", content: code(300 * scale) }]) }],
    isDone: oneCall,
  }),
  "Leaked calls, 20 to 2,000": (scale) => ({
    turns: [{ text: markup(times(20 * scale, (index) => ({ path: `${index}.js`, content: code(3) }))) }],
    isDone: (calls) => calls.length === 20 * scale,
  }),
  "Broken JSON": (scale) => ({
    turns: [call("write", `{path: 'a.js', "content": "${code(300 * scale).replaceAll('"', '\\"')}",}`)],
    isDone: ([made]) => made?.arguments.content === code(300 * scale),
  }),
  "Misindented edits, 80 to 8,000": (scale) => editing(80 * scale, misindented),
  "Reflowed edits, 8 to 800": (scale) => editing(8 * scale, (text) => text.replace(/\s*\n\s*/g, " ").trim()),
  "The hint for a missed edit": (scale) => {
    const [file, oldText] = [code(1200 * scale), '\tlog("step 7", { at: [7] });\n\tlog("step eight", { at: [8] });'];
    return {
      files: { "a.js": file },
      turns: [
        { ...call("edit", { path: "a.js", edits: [{ oldText, newText: "" }] }), output: MISSED.pi, failed: true },
      ],
      needsHost: true,
      isDone: (_, additions) => additions.includes("\n\n"),
    };
  },
  "A write that elides most of a file": (scale) => ({
    files: { "a.js": code(1200 * scale) },
    turns: [call("write", { path: "a.js", content: `${code(100 * scale)}\t// ... the rest as before\n` })],
    isDone: (calls) => calls.length === 0,
  }),
  "Long reasoning and a long answer": (scale) => ({
    turns: [{ reasoning: prose(8000 * scale), text: prose(2000 * scale), ...call("ls", {}) }],
    isDone: oneCall,
  }),
  "Results of 40 KB, 2 to 200": (scale) => {
    const log = times(1000, (line) => `ok ${line} - reads the settings (${line % 90}.5 ms)\n`).join("");
    const turn = (index) => ({ ...call("bash", { command: `cat log; echo ${index}` }), output: `${log}${index}\n` });
    return {
      files: { log },
      turns: times(2 * scale, turn),
      needsHost: true,
      isDone: (all) => all.length === 2 * scale,
    };
  },
  "A resume after 20 to 2,000 reads, and an edit": (scale) => {
    const read = (index) => ({ ...call("read", { path: `${index}.js` }), output: `// ${index}\n${code(120)}` });
    return { ...editing(1, misindented), history: times(20 * scale, read) };
  },
};
