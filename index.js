// Pi's entry: wires each feature to Pi's hooks.
import { loadNative } from "./js/native.js";
import { showActivity } from "./js/pi/activity.js";
import { checkCompatibility } from "./js/pi/compatibility.js";
import { yieldToOtherCopies } from "./js/pi/copies.js";
import { guardRuns } from "./js/pi/guard.js";
import { addHints } from "./js/pi/hints.js";
import { guideNavigation } from "./js/pi/navigation.js";
import { createNotices } from "./js/pi/notices.js";
import { repairCalls } from "./js/pi/repair.js";
import { Runtime } from "./js/pi/runtime.js";
import { offerWebTools } from "./js/pi/web.js";

/** Pi runs hooks in this order, so the later features see repaired calls. */
const FEATURES = [repairCalls, guideNavigation, addHints, guardRuns, offerWebTools, showActivity];

/** @param {import("@earendil-works/pi-coding-agent").ExtensionAPI} pi */
export default function piDeepseekTools(pi) {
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
