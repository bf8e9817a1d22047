// A 200-turn conversation in real Pi: the time inside each extension's hooks, and the wall time.
import { call } from "../__test__/support/model.js";
import { startPi } from "../__test__/support/pi.js";
import { PI_TOOLS } from "./interfaces.js";
import { corpus, median, printTable, seeded, sized } from "./measure.js";
import { ask, clockedExtension, extension, SUBJECTS, totalTime } from "./subjects.js";

/** Write, read, edit, command, in turn. One call in five has a fault that stock Pi survives, so all do the same work. */
function replies() {
  const [prose, code] = [corpus("docs", ".md"), corpus("dist/core", ".js")];
  const { some } = seeded();
  return Array.from({ length: sized(200, 8) }, (_, turn) => {
    const [path, faulty] = [`src/module${turn >> 2}.js`, turn % 5 === 0];
    const edits = [{ oldText: "const revision = 1;", newText: `const revision = 2;\n${some(code, 200)}` }];
    const made = [
      () =>
        call("write", {
          path,
          content: `const revision = 1;\n${some(code, 3000)}`,
          ...(faulty && { description: "A module" }),
        }),
      () => call("read", faulty ? { path, offset: "1", limit: null } : { path }),
      () => call("edit", { path, edits: faulty ? JSON.stringify(edits) : edits }),
      () => call("bash", { command: `wc -c ${path}`, ...(faulty && { timeout: "30" }) }),
    ][turn % 4]();
    return { reasoning: some(prose, 400), text: some(prose, 80), ...made };
  });
}

/** Pi sends these models strict schemas, in which an optional field that is not wanted is null. */
function withNulls(reply) {
  const [{ name, arguments: args }] = reply.calls;
  const fields = Object.keys(PI_TOOLS.find((tool) => tool.name === name).parameters.properties);
  return { ...reply, ...call(name, { ...Object.fromEntries(fields.map((field) => [field, null])), ...args }) };
}

async function converse(subject, script, clocked) {
  const pi = await startPi(subject);
  try {
    if (clocked) await ask(pi, "hook-times");
    const start = performance.now();
    const { results } = await pi.prompt(script);
    const wall = performance.now() - start;
    const failed = results.find(({ isError }) => isError);
    if (failed || results.length !== script.length) throw new Error(`The conversation went wrong: ${failed?.text}`);
    return { wall, hooks: clocked && (await ask(pi, "hook-times")) };
  } finally {
    await pi.stop();
  }
}

/** Each subject takes a turn in each round, in a shuffled order, so that none always follows the same other. */
async function inRounds(rounds, subjects) {
  const { random } = seeded();
  const samples = Object.fromEntries(Object.keys(subjects).map((name) => [name, []]));
  for (let round = 0; round < rounds; round++) {
    const waiting = Object.keys(subjects);
    while (waiting.length > 0) {
      const [name] = waiting.splice(random(waiting.length), 1);
      samples[name].push(await subjects[name]());
    }
  }
  return samples;
}

export async function hooks() {
  const [script, strict] = [replies(), replies().map(withNulls)];
  const clocked = (name, turns, model) => {
    const subject = { ...SUBJECTS[name], extensions: [clockedExtension(name)], model };
    return async () => (await converse(subject, turns, true)).hooks;
  };
  const samples = await inRounds(sized(5, 1), {
    ours: clocked("ours", script),
    incumbent: clocked("incumbent", script),
    "ours, optionals null": clocked("ours", strict),
    "incumbent, optionals null": clocked("incumbent", strict),
    "ours, first half": clocked("ours", script.slice(0, script.length / 2)),
    "ours, model out of scope": clocked("ours", script, "gateway/gpt-5.5"),
  });
  const totals = Object.entries(samples).map(([name, runs]) => [name, median(runs.map(totalTime))]);
  printTable(`Time inside hooks over ${script.length} turns`, ["", "ms"], totals);
  const byHook = (name, hook) => median(samples[name].map((run) => run[hook]?.ms ?? 0));
  const names = new Set([samples.ours[0], samples.incumbent[0]].flatMap(Object.keys));
  const rows = [...names].map((hook) => [hook, byHook("ours", hook), byHook("incumbent", hook)]);
  printTable(
    "By hook (ms)",
    ["", "ours", "incumbent"],
    rows.filter((row) => row[1] + row[2] > 0.2),
  );
}

function printAgainst(title, baseline, samples) {
  const change = (times) => median(times.map((time, round) => time / samples[baseline][round])) * 100 - 100;
  const rows = Object.entries(samples).map(([name, times]) => [name, median(times), `${change(times).toFixed(1)}%`]);
  printTable(title, ["", "ms", `over ${baseline}`], rows);
}

export async function wall() {
  const script = replies();
  const timed = (subject) => async () => (await converse(subject, script)).wall;
  const samples = await inRounds(sized(9, 1), {
    "stock Pi": timed(SUBJECTS["stock Pi"]),
    ours: timed(SUBJECTS.ours),
    incumbent: timed(SUBJECTS.incumbent),
    "stock Pi again, for the noise": timed(SUBJECTS["stock Pi"]),
  });
  printAgainst(`Wall time of ${script.length} turns`, "stock Pi", samples);
}

export async function startup() {
  const timed = (subject) => async () => {
    const start = performance.now();
    const pi = await startPi(subject);
    const time = performance.now() - start;
    await pi.stop();
    return time;
  };
  const empty = extension("empty.js", "export default function () {}");
  const samples = await inRounds(sized(31, 1), {
    "an empty extension": timed({ extensions: [empty] }),
    ours: timed(SUBJECTS.ours),
    incumbent: timed(SUBJECTS.incumbent),
  });
  printAgainst("Pi's start-up, to its first RPC answer", "an empty extension", samples);
}
