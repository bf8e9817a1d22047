// The calls that calls.js times.
import assert from "node:assert/strict";
import { createToolbox } from "../js/core.js";
import { corpus, microseconds, seeded } from "./measure.js";

export function timeCalls(piTools, incumbentRepair, piValidate) {
  const text = { type: "string" };
  const properties = { title: text, body: text, labels: { type: "array", items: text } };
  const tools = [...piTools, { name: "create_issue", parameters: { type: "object", properties, required: ["title"] } }];
  const toolbox = createToolbox(tools);
  const code = corpus("dist/core", ".js");
  const { some } = seeded();
  const edits = Array.from({ length: 200 }, () => ({ oldText: some(code, 60), newText: some(code, 60) }));
  // Through JSON, so that the string is flat, as a host's is.
  const body = JSON.parse(JSON.stringify(code.repeat(2).slice(0, 1e6)));
  const cases = [
    ["Small, valid", "read", { path: "src/index.js", offset: 10, limit: 40 }, "unchanged"],
    ["Small repair: a null optional", "read", { path: "src/index.js", offset: null, limit: null }, "repaired"],
    ["Small repair: a list as JSON text", "create_issue", { title: "Harvest", labels: '["fruit","late"]' }, "repaired"],
    ["Repair beside a 1 MB string", "create_issue", { title: "Harvest", body, labels: '["fruit"]' }, "repaired"],
    ["200 edits, valid", "edit", { path: "a.js", edits }, "unchanged"],
    ["200 edits as JSON text", "edit", { path: "a.js", edits: JSON.stringify(edits) }, "repaired"],
  ];
  return cases.map(([label, name, args, status]) => {
    const [tool, call] = [tools.find((tool) => tool.name === name), { name, arguments: args }];
    const runs = {
      ours: () => toolbox.repairCall(call),
      incumbent: () => incumbentRepair(name, tool.parameters, args),
      pi: () => piValidate(tool, call),
    };
    assert.equal(runs.ours().status, status);
    assert.deepEqual(runs.ours().calls[0].arguments, runs.incumbent().args);
    try {
      runs.pi();
    } catch {
      delete runs.pi;
    }
    return { name: label, ...microseconds(runs) };
  });
}
