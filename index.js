// Pi and DeepSeek Harness both call the package's root, and each loads only its own adapter.

/**
 * @param {import("@earendil-works/pi-coding-agent").ExtensionAPI | import("@deepseek-ai/cordis").Context} host
 * @param {unknown} [config] the plugin's row in DSH
 */
export default async function piDeepseekTools(host, config) {
  if ("registerTool" in host) (await import("./js/pi/extension.js")).extendPi(host);
  else await host.plugin(await import("./js/dsh.js"), config);
}
