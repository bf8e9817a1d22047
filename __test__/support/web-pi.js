// Real Pi with the web tools on, pointed at the stand-in services.
import { call } from "./model.js";
import { startPi } from "./pi.js";
import { DEEPSEEK_KEY, startWebServices, ZHIHU_SECRET } from "./web-services.js";

/** `options` are variables without their prefix; the rest is as for `startPi`. Call `stop()` when done. */
export async function startWebPi({ options = {}, env = {}, ...rest } = {}) {
  const services = await startWebServices();
  const variables = {
    WEB: "deepseek,zhihu",
    DEEPSEEK_BASE_URL: services.url,
    ZHIHU_BASE_URL: services.url,
    ZHIHU_SEARCH_PER_MINUTE: "60000",
    ZHIHU_ZHIDA_PER_MINUTE: "60000",
    ...options,
  };
  const prefixed = Object.entries(variables).map(([name, value]) => [`PI_DEEPSEEK_TOOLS_${name}`, value]);
  const keys = { DEEPSEEK_API_KEY: DEEPSEEK_KEY, ZHIHU_ACCESS_SECRET: ZHIHU_SECRET };
  // A model outside the scope of repair, so that the tools get their arguments as sent.
  const pi = await startPi({
    model: "gateway/gpt-5.5",
    env: { ...keys, ...Object.fromEntries(prefixed), ...env },
    ...rest,
  });

  /** Has the model make one call, to which the service gives `replies`. */
  async function use(tool, args, replies) {
    services.play(replies);
    const { results, events } = await pi.prompt([call(tool, args)]);
    return { ...results[0], sent: services.requests, events };
  }

  const offered = async () => {
    const names = (await pi.prompt([])).requests[0].tools.map((tool) => tool.function.name);
    return names.filter((name) => /^(deepseek|zhihu)_/.test(name));
  };
  return { ...pi, services, use, offered, stop: () => pi.stop().finally(services.stop) };
}

/** `startWebPi` for one test. */
export async function webPiFor(test, options) {
  const pi = await startWebPi(options);
  test.after(pi.stop);
  return pi;
}
