// Plays each case in __test__/cases through real Pi, and compares its effect with that of the calls that were meant,
// run on stock Pi. The cases are model-written and model-labelled.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { after, before, describe, test } from "node:test";
import { startPi } from "./support/pi.js";

const FOLDER = new URL("cases/", import.meta.url);
/** Tools judged by the files they leave, not by the words they answer with. */
const FILE_TOOLS = new Set(["edit", "write"]);

let subject;
let stock;
before(async () => {
  [subject, stock] = await Promise.all([startPi(), startPi({ extensions: [] })]);
});
after(() => Promise.all([subject.stop(), stock.stop()]));

async function play(pi, testCase, reply) {
  await pi.reset(testCase);
  if (testCase.earlier) await pi.prompt(testCase.earlier);
  const run = await pi.prompt([reply], testCase.prompt);
  const effect = ({ tool, text }) => {
    if (FILE_TOOLS.has(tool)) return { tool };
    const echoes = testCase.tools?.some(({ name }) => name === tool);
    // The loop guard's note may follow a repeated call's result.
    const own = testCase.earlier ? text.split("\n\n")[0].trimEnd() : text;
    return { tool, result: echoes ? JSON.parse(own) : own.replaceAll(pi.sandbox.root, "") };
  };
  // The calls of one reply run in parallel, so only the files show their order.
  const succeeded = run.results.filter(({ isError }) => !isError).sort((a, b) => a.tool.localeCompare(b.tool));
  return { ...run, effects: succeeded.map(effect) };
}

for (const file of readdirSync(FOLDER)) {
  describe(file, () => {
    for (const testCase of JSON.parse(readFileSync(new URL(file, FOLDER), "utf8"))) {
      test(`${testCase.kind}/${testCase.id}`, async () => {
        const [actual, meant] = await Promise.all([
          play(subject, testCase, testCase.reply),
          play(stock, testCase, { text: "As meant.", calls: testCase.expect.calls }),
        ]);
        assert.equal(meant.effects.length, testCase.expect.calls.length, "the meant calls themselves must run");
        assert.deepEqual(actual.effects, meant.effects);
        assert.deepEqual(actual.files, meant.files);
        if (testCase.expect.keepsText) {
          const { content } = actual.messages.find(({ role }) => role === "assistant");
          assert.equal(content.map((block) => block.text ?? "").join(""), testCase.reply.text);
        }
      });
    }
  });
}
