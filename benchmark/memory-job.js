// Prints the resident memory in megabytes after 10%, 50% and all of many turns: `memory-job.js library|conversation TURNS`.
import { createToolbox } from "../js/core.js";
import { conversationIn, PI_TOOLS } from "./interfaces.js";

const [through, turns] = [process.argv[2], Number(process.argv[3])];
const [toolbox, conversation] = [createToolbox(PI_TOOLS), conversationIn("pi")];
const sizes = [];
for (let turn = 1; turn <= turns; turn++) {
  const [id, name, args] = [
    `call_${turn}`,
    "write_file",
    { file_path: `${turn}.md`, content: String(turn).repeat(400) },
  ];
  if (through === "library") {
    toolbox.repairCall({ name, arguments: args });
  } else {
    conversation.reply([["call", id, name, args]], { route: "a/b", ending: "finished" });
    conversation.result({ id, text: "Written.", failed: false, ran: true });
  }
  if (![turns / 10, turns / 2, turns].includes(turn)) continue;
  globalThis.gc();
  sizes.push(process.memoryUsage.rss() / 1e6);
}
console.log(JSON.stringify(sizes));
