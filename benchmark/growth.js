// How time and memory grow with the input, for each feature through each interface.
import { execFileSync } from "node:child_process";
import { INTERFACES } from "./interfaces.js";
import { at, figure, printTable, sized } from "./measure.js";
import { WORKLOADS } from "./workloads.js";

export const scales = () => sized([1, 100], [1]);

/** @param {string} name */
export function titleOf(name) {
  const { files = {}, history = [], turns } = WORKLOADS[name](1);
  return `${name} (${figure(JSON.stringify([files, history, turns]).length / 1e3)} KB)`;
}

/** A time that is not the whole job's must not pass for one. @param {{ ms: number, isDone: boolean }} run */
export const timeOf = ({ ms, isDone }) => `${figure(ms)}${isDone ? "" : " (not done)"}`;

export function growth() {
  const job = (...args) => JSON.parse(execFileSync(process.execPath, [at("growth-job.js"), ...args.map(String)]));
  const interfaces = Object.keys(INTERFACES);
  const measured = Object.keys(WORKLOADS).map((name) => ({
    title: titleOf(name),
    runs: interfaces.map((through) => scales().flatMap((scale) => job(name, through, scale) ?? [])),
  }));
  const print = (title, cell) =>
    printTable(
      `${title}, at ${scales().join("x → ")}x`,
      ["", ...interfaces],
      measured.map(({ title, runs }) => [title, ...runs.map((sizes) => sizes.map(cell).join(" → "))]),
    );
  print("Time in the core and its binding (ms)", timeOf);
  print("The process's peak memory, inputs included (MB)", ({ megabytes }) => Math.round(megabytes));
}
