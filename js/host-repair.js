// What repair needs in a host that lists its tools anew with each request: OpenCode and DSH.
import { schemaText } from "./patch.js";

/**
 * @import { Native } from "./native.js"
 * @import { Settings, Toolbox } from "./types/native.js"
 */

export class HostRepair {
  #recovery;
  /** @type {{ key: string, toolbox: Toolbox } | undefined} */
  #last;

  /** @param {Native} native @param {Settings} settings */
  constructor(native, settings) {
    this.native = native;
    this.scope = settings;
    this.#recovery = settings.conversation().recovery;
  }

  /**
   * The last toolbox is kept, with the schemas that it has compiled, while the tools stay the same.
   * @param {{ name: string, parameters: unknown }[]} tools
   * @param {string} [cwd]
   */
  toolbox(tools, cwd) {
    const specs = tools.map(({ name, parameters }) => ({ name, parameters: schemaText(parameters) }));
    const key = JSON.stringify([specs, cwd]);
    if (this.#last?.key !== key) this.#last = { key, toolbox: this.native.createToolbox(specs, this.#recovery, cwd) };
    return this.#last.toolbox;
  }
}
