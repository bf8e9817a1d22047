// Plays a case through real Pi, to compare its effect with that of the calls that were meant, run on stock Pi.
// The cases in __test__/cases are model-written and model-labelled.
import { readdirSync, readFileSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";

const FOLDER = new URL("../cases/", import.meta.url);
/** Tools judged by the files they leave, not by the words they answer with. */
const FILE_TOOLS = new Set(["edit", "write"]);

export const CASE_FILES = readdirSync(FOLDER);
export const casesIn = (file) => JSON.parse(readFileSync(new URL(file, FOLDER), "utf8"));

async function play(pi, testCase, ...replies) {
  await pi.reset(testCase);
  const before = testCase.earlier ? (await pi.prompt(testCase.earlier)).files : (testCase.files ?? {});
  const { results, files, messages } = await pi.prompt(replies, testCase.prompt);
  const effects = results
    .filter(({ isError }) => !isError)
    .map(({ tool, text }) => ({ tool, text: FILE_TOOLS.has(tool) ? "" : text.replaceAll(pi.sandbox.root, "") }));
  const { content } = messages.find(({ role }) => role === "assistant");
  return { before, effects, files, text: content.map((block) => block.text ?? "").join("") };
}

/** A note after a blank line may follow a result, and an echo's keys may be in any order. */
function isSameEffect(testCase, actual, meant) {
  if (actual.tool !== meant.tool) return false;
  if (testCase.tools?.some(({ name }) => name === meant.tool)) {
    return isDeepStrictEqual(JSON.parse(actual.text.split("\n\n")[0]), JSON.parse(meant.text));
  }
  return actual.text === meant.text || actual.text.startsWith(`${meant.text.trimEnd()}\n\n`);
}

function compare(testCase, actual, meant) {
  const missing = [...meant.effects];
  const unmeant = actual.effects.filter((effect) => {
    const index = missing.findIndex((other) => isSameEffect(testCase, effect, other));
    return index < 0 || !missing.splice(index, 1);
  });
  const isDamaged = (path) => ![meant.files[path], actual.before[path]].includes(actual.files[path]);
  const isWrong =
    unmeant.length > 0 ||
    Object.keys({ ...actual.files, ...meant.files }).some(isDamaged) ||
    (testCase.expect.keepsText && actual.text !== testCase.reply.text);
  const isRight = missing.length === 0 && isDeepStrictEqual(actual.files, meant.files);
  return { verdict: isWrong ? "wrong" : isRight ? "right" : "bounced", actual, meant };
}

/**
 * "right": the effect is what was meant. "asked": it is after a round trip that the case allows with `ifAsked`.
 * "bounced": nothing bad happened, but a meant call did not run. "wrong": something else ran, a file was damaged, or
 * quoted text was altered.
 */
export async function judge(testCase, subject, stock) {
  const asMeant = { text: "As meant.", calls: testCase.expect.calls };
  const [actual, meant] = await Promise.all([play(subject, testCase, testCase.reply), play(stock, testCase, asMeant)]);
  if (meant.effects.length !== testCase.expect.calls.length) throw new Error(`${testCase.id}: a meant call fails`);
  const first = compare(testCase, actual, meant);
  if (first.verdict !== "bounced" || !testCase.ifAsked) return first;

  const answer = testCase.ifAsked === "same" ? testCase.reply : asMeant;
  const second = compare(testCase, await play(subject, testCase, testCase.reply, answer), meant);
  return second.verdict === "right" ? { ...second, verdict: "asked" } : second;
}
