// Pi's entry: wires each feature to Pi's hooks.
import { loadNative } from "../native.js";
import { showActivity } from "./activity.js";
import { checkCompatibility } from "./compatibility.js";
import { PiConversation } from "./conversation.js";
import { yieldToOtherCopies } from "./copies.js";
import { followMessages } from "./messages.js";
import { createNotices } from "./notices.js";
import { reviseRequests, waitOnce } from "./request.js";
import { Runtime } from "./runtime.js";
import { offerWebTools } from "./web.js";

/** @param {import("@earendil-works/pi-coding-agent").ExtensionAPI} pi @param {Runtime} runtime */
function followConversation(pi, runtime) {
  runtime.onceStarted(({ cwd }) => {
    const { repairEnabled, recovery, runGuard, selectionGuidance, strictSerena } = runtime.conversationSettings();
    const conversation = new PiConversation(pi, runtime, cwd);
    const connecting = waitOnce(pi, runtime, conversation);
    runtime.statusRows.push(() => {
      const core = conversation.withTools();
      const limit = repairEnabled && recovery && core.anchoringLimit();
      return [
        { label: "Serena", value: core.serena() ?? "not found" },
        ...(limit ? [{ label: "Anchors, hints", value: limit }] : []),
      ];
    });
    if (repairEnabled || runGuard || strictSerena) followMessages(pi, runtime, conversation);
    if (repairEnabled || selectionGuidance || runGuard) reviseRequests(pi, runtime, conversation, connecting);
    if (strictSerena)
      return import("./strict.js").then(({ blockMisses }) => blockMisses(pi, runtime, conversation, connecting));
  });
}

const FEATURES = [followConversation, offerWebTools, showActivity];

/** @param {import("@earendil-works/pi-coding-agent").ExtensionAPI} pi */
export function extendPi(pi) {
  const notice = createNotices(pi);
  let native;
  try {
    native = loadNative();
  } catch (error) {
    return notice(/** @type {Error} */ (error).message);
  }
  const runtime = new Runtime(pi, native, notice);
  checkCompatibility(pi, runtime);
  yieldToOtherCopies(pi, runtime);
  if (runtime.dormant) return;
  for (const register of FEATURES) register(pi, runtime);
}
