// Pi's entry: wires each feature to Pi's hooks.
import { loadNative } from "../native.js";
import { showActivity } from "./activity.js";
import { checkCompatibility } from "./compatibility.js";
import { yieldToOtherCopies } from "./copies.js";
import { followMessages } from "./messages.js";
import { guideNavigation } from "./navigation.js";
import { createNotices } from "./notices.js";
import { Runtime } from "./runtime.js";
import { offerWebTools } from "./web.js";

const FEATURES = [followMessages, guideNavigation, offerWebTools, showActivity];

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
