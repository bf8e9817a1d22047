// Recorded conversations: how many of their faults each subject overcomes, and what harm we would do to the rest.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { printTable } from "../measure.js";
import { faultsIn } from "./faults.js";
import { harmChecker, MEASURES } from "./harm.js";
import { play } from "./play.js";
import { callsOf, recordings } from "./recordings.js";

/** @param {number} count */
const exact = (count) => count.toLocaleString("en");
/** @param {string} text */
const printable = (text) => text.replace(/[\p{C}|]/gu, "?");
/** @param {string} title @param {string[]} lines */
const printList = (title, lines) =>
  lines.length > 0 && console.log([`\n## ${title}\n`, ...lines.map((line) => `- ${printable(line)}`)].join("\n"));

function survey(paths, isMeasured, scratch) {
  const found = { faults: [], harms: [], checked: {}, routes: new Map(), unreadable: [], conversations: 0, others: 0 };
  const check = harmChecker(scratch, isMeasured);
  const onUnreadable = (file, error) => found.unreadable.push(`${file}: ${error.message.split("\n")[0]}`);
  for (const recording of recordings(paths, onUnreadable)) {
    const replies = recording.messages.filter((message) => message.role === "assistant" && isMeasured(message));
    found[replies.length > 0 ? "conversations" : "others"]++;
    if (replies.length === 0) continue;
    for (const reply of replies) {
      const route = `${reply.provider}/${reply.model}`;
      found.routes.set(route, (found.routes.get(route) ?? 0) + callsOf(reply).length);
    }
    const faults = [...faultsIn(recording, isMeasured)];
    found.faults.push(...faults);
    for (const checked of check(recording, new Set(faults.map(({ index }) => index)))) {
      found.checked[checked.measure] = (found.checked[checked.measure] ?? 0) + 1;
      if (checked.cause) found.harms.push(checked);
    }
  }
  return found;
}

/** @param {import("./faults.js").Outcome[]} outcomes */
function overcome(outcomes) {
  const count = (outcome) => outcomes.filter((other) => other === outcome).length;
  const others = ["asked", "wrong"].filter(count).map((outcome) => `${count(outcome)} ${outcome}`);
  return `${count("right")}${others.length > 0 ? ` (${others.join(", ")})` : ""}`;
}

const byKind = (faults) => [...Map.groupBy(faults, ({ kind }) => kind)].sort((a, b) => b[1].length - a[1].length);

/**
 * @param {string[]} paths files and folders
 * @param {Record<string, { extensions: string[], env?: Record<string, string> }>} subjects of which ours is the last
 * @param {boolean} [everyModel] not only DeepSeek's
 */
export async function field(paths, subjects, everyModel) {
  const scratch = mkdtempSync(join(tmpdir(), "pi-deepseek-tools-field-"));
  let found;
  try {
    found = survey(paths, ({ model }) => everyModel || /deepseek/i.test(model), scratch);
  } finally {
    rmSync(scratch, { recursive: true });
  }
  const { harms, checked, routes, conversations, others } = found;
  const routeRows = [...routes].sort((a, b) => b[1] - a[1]).map(([route, calls]) => [printable(route), exact(calls)]);
  const calls = routes.values().reduce((sum, count) => sum + count, 0);
  printTable(`${exact(conversations)} conversations, with ${exact(calls)} calls`, ["Route", "Calls"], routeRows);

  const faults = found.faults.filter((fault) => fault.play);
  const outcomes = await Promise.all(Object.values(subjects).map((subject) => play(faults, subject)));
  const row = ([kind, some]) => [
    kind,
    exact(some.length),
    ...outcomes.map((all) => overcome(some.map((fault) => all[faults.indexOf(fault)]))),
  ];
  const head = ["Fault", "Times", ...Object.keys(subjects)];
  printTable("Faults with one reading, and how many are overcome", head, [...byKind(faults), ["All", faults]].map(row));

  const harmRows = Object.entries(MEASURES).map(([measure, title]) => [
    title,
    exact(harms.filter((harm) => harm.measure === measure).length),
    exact(checked[measure] ?? 0),
  ]);
  printTable("Harm, and other changes that we would make to the rest", ["", "Times", "Out of"], harmRows);

  const unplayed = byKind(found.faults.filter((fault) => !fault.play));
  printTable(
    "Failures with no one reading, not played",
    ["", "Times"],
    unplayed.map(([kind, all]) => [kind, exact(all.length)]),
  );
  printList("What this does not cover", [
    "Any route but those above.",
    ...(others > 0 ? [`${exact(others)} conversations of other models, which --every-model includes.`] : []),
    "Faults that only the arguments' raw text shows, and faults of tools that are not Pi's own.",
    "What the model would have done next: each fault is played alone, on its file as far as the recording shows it.",
    "Harm in Pi itself, or by the other subjects: it is counted on our core, which hears each whole recording.",
    ...found.unreadable.map((line) => `Unreadable: ${line}`),
  ]);
  const missed = faults.flatMap(({ kind, where }, at) =>
    outcomes.at(-1)[at] === "right" ? [] : `${kind}, ${outcomes.at(-1)[at]}: ${where}`,
  );
  printList("Faults that we do not overcome", missed);
  printList(
    "Each harm or change",
    harms.map(({ cause, where }) => `${cause}: ${where}`),
  );
}
