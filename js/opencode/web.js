// The web tools in OpenCode's Code Mode, and DeepSeek as a provider for its `websearch` tool.
import { SEARCH_PROVIDER, WebTools } from "../web/tools.js";
import { provenance } from "./provenance.js";
import { callKey, partsOf } from "./results.js";

/**
 * @import { Native } from "../native.js"
 * @import { WebClient } from "../types/native.js"
 * @typedef {import("@opencode/plugin").Plugin.Context} Context
 */

const NAMESPACES = {
  deepseek: "Search the web and read pages through DeepSeek.",
  zhihu: "Search Zhihu and the Chinese web, and ask Zhida.",
};

/** @param {Context} ctx @param {Native} native @param {WebClient} client */
export async function offerWebTools(ctx, native, client) {
  const web = new WebTools(client, { providers: () => providerKeys(ctx) });
  const tools = client.tools();
  const scripts = await foldScriptOutputs(ctx, native);
  await ctx.tool.transform((editor) => {
    for (const tool of tools) {
      const namespace = tool.service;
      const action = tool.name === "deepseek_fetch" ? "webfetch" : "websearch";
      editor.namespace({ name: namespace, description: NAMESPACES[namespace] });
      editor.add({
        name: tool.name.slice(`${namespace}_`.length),
        description: tool.description,
        input: tool.parameters,
        output: tool.output,
        options: { namespace, permission: action, pinned: true },
        async execute(args, { signal, sessionID, agent, messageID, id }) {
          const source = { type: /** @type {const} */ ("tool"), messageID, id };
          /** By itself OpenCode applies only a blanket deny to a plugin's tool. @param {string[]} resources */
          async function permit(resources) {
            if (!ctx.permission.assert) throw new Error("This tool needs OpenCode 2.1, to apply permission rules.");
            const metadata = { ...Object(args) };
            await ctx.permission.assert({ sessionID, agent, action, resources, save: ["*"], metadata, source });
          }
          const { data, text } = await web.output({ ...tool, permit }, args, signal);
          scripts.add(callKey(source));
          return { output: data, content: text };
        },
      });
    }
    if (client.option("zhihuDisableNativeWebSearch")) for (const id of ["websearch", "webfetch"]) editor.remove(id);
  });
  const provides = tools.some(({ service }) => service === "deepseek") && (await offerProvider(ctx, web));
  const role = client.option("deepseekWebsearchDefault") ? "default" : "selectable";
  await web.logStart([
    ...tools.map(({ name }) => name),
    ...(provides ? [`websearch provider deepseek (${role})`] : []),
  ]);
}

/**
 * @param {Context} ctx
 * @param {Native} native
 * @returns {Promise<Set<string>>} takes the `callKey` of each script whose output may hold a page
 */
async function foldScriptOutputs(ctx, native) {
  const scripts = new Set();
  await ctx.tool.hook("execute.after", (event) => {
    if (event.tool !== "execute" || !scripts.delete(callKey(event)) || event.status !== "completed") return;
    const content = partsOf(event.result.content).map((part) =>
      part.type === "text" ? { ...part, text: native.foldLongLines(part.text) ?? part.text } : part,
    );
    event.result = { ...event.result, content };
  });
  return scripts;
}

/**
 * @param {Context} ctx
 * @param {WebTools} web
 * @returns {Promise<boolean>} whether there is a key, without which the provider is left out
 */
async function offerProvider(ctx, web) {
  const findKey = async () => web.client.hasKey("deepseek", await web.keys("deepseek"));
  let hasKey = await findKey();
  await ctx.websearch.transform((editor) => {
    if (!hasKey) return;
    editor.add({
      id: "deepseek",
      name: "DeepSeek",
      async execute({ query }, { signal }) {
        const { sources } = await web.output(SEARCH_PROVIDER, { query }, signal);
        return sources.map(({ url, title, text, date }) => ({
          url,
          title,
          content: text,
          time: date ? { published: Date.parse(date) } : {},
        }));
      },
    });
    if (web.client.option("deepseekWebsearchDefault")) editor.default.set("deepseek");
  });
  // OpenCode's service outlives a login or a logout.
  await ctx.tool.hook("execute.before", async ({ tool }) => {
    if (tool !== "websearch" || hasKey === (await findKey())) return;
    hasKey = !hasKey;
    await ctx.websearch.reload();
  });
  return hasKey;
}

/** @param {Context} ctx */
async function providerKeys({ integration, provider, model, location }) {
  /** @param {string} id */
  async function storedKey(id) {
    const connection = await integration.connection.active(id);
    const credential = connection && (await integration.connection.resolve(connection));
    return credential?.type === "key" ? credential.key : undefined;
  }
  // Each look-up fails if the user has removed that provider.
  const absent = () => undefined;
  const whole = (await provider.get({ providerID: "deepseek" }).catch(absent))?.data;
  // A model can have an address of its own.
  const models = (await model.list().catch(absent))?.data.filter(({ providerID }) => providerID === "deepseek") ?? [];
  return {
    providerKey: await storedKey("deepseek").catch(absent),
    providerUrls: [whole, ...models].map((entry) => entry?.settings?.baseURL).filter((url) => typeof url === "string"),
    opencodeGoKey: await storedKey("opencode-go").catch(absent),
    provenance: await provenance(location.directory),
  };
}
