// The web tools in DSH, and DeepSeek as a provider for its `web_search` tool.
import { SEARCH_PROVIDER, WebTools } from "../web/tools.js";
import { offerCard } from "./card.js";

/**
 * @import { Context } from "@deepseek-ai/cordis"
 * @import { CredentialRef } from "@deepseek-ai/dsh-credentials"
 * @import { ToolDefinition } from "@deepseek-ai/dsh-tools"
 * @import { WebSearchProvider } from "@deepseek-ai/dsh-web"
 * @import { WebClient, WebTool } from "../types/native.js"
 */

const NATIVE_WEB_TOOLS = ["web_search", "web_fetch"];

/** @param {Context} ctx @param {WebClient} client @param {(text: string) => void} notice */
export function offerWebTools(ctx, client, notice) {
  /** The store looks in the environment first, then in its file, then in `.env` files. @param {string} name */
  const variable = async (name) =>
    (await ctx.get("credentials")?.resolve(/** @type {CredentialRef} */ (name)))?.value ?? process.env[name];
  async function providers() {
    /** @type {{ ns: string, value: { apiKeyEnv?: string, baseURL?: string } }[]} */
    const sections = ctx.get("settings")?.describe() ?? [];
    const chat = sections.find(({ ns }) => ns === "llm-deepseek")?.value;
    const url = chat?.baseURL ?? process.env.DEEPSEEK_BASE_URL;
    return url ? { providerKey: await variable(chat?.apiKeyEnv ?? "DEEPSEEK_API_KEY"), providerUrls: [url] } : {};
  }
  const web = new WebTools(client, { variable, providers });
  const tools = client.tools();
  /** @type {string[]} */
  const registered = [];
  for (const tool of tools) {
    if (ctx.tools.get(tool.name)) {
      notice(`${tool.name} is skipped: another plugin has a tool of that name.`);
    } else {
      ctx.tools.register(define(tool, web));
      registered.push(tool.name);
    }
  }
  if (tools.some(({ service }) => service === "deepseek")) {
    ctx.inject(["web"], (scope) => void scope.web.registerSearchProvider(searchProvider(web)));
    registered.push("search provider deepseek-tools");
  }
  const hasZhihu = tools.some(({ service }) => service === "zhihu");
  offerCard(ctx, (hasZhihu && client.keyVariables("zhihu")[0]) || "");
  if (client.option("zhihuDisableNativeWebSearch")) hideNativeWebTools(ctx);
  ctx.inject(["credentials"], () => web.logStart(registered));
}

/** @param {WebTool} tool @param {WebTools} web @returns {ToolDefinition} */
function define(tool, web) {
  const { name, description, parameters } = tool;
  const string = /** @type {const} */ ({ type: "string" });
  return {
    name,
    description,
    parameters,
    output: {
      schema: {
        type: "object",
        properties: {
          ok: { type: "boolean" },
          text: string,
          data: tool.output,
          error: { type: "object", properties: { kind: string, message: string, hint: string } },
        },
        required: ["ok", "text"],
      },
      render: (_args, value) => [{ type: "text", text: /** @type {{ text: string }} */ (value).text }],
    },
    isConcurrencySafe: () => true,
    async execute(args, { signal }) {
      const outcome = await web.run(tool, args, signal);
      if (outcome.step === "done") return { ok: true, text: outcome.output.text, data: outcome.output.data };
      if (signal.aborted) throw new Error(outcome.text);
      return { ok: false, text: `Error: ${outcome.text}`, error: outcome.failure };
    },
  };
}

/** @param {WebTools} web @returns {WebSearchProvider} */
function searchProvider(web) {
  return {
    id: "deepseek-tools",
    // Keys cannot be read here without waiting. A search without one says how to set it.
    available: () => true,
    async search({ query }, signal) {
      const { sources: hits = [] } = await web.output(SEARCH_PROVIDER, { query }, signal);
      const sources = hits.map(({ url, title, text, date }) => ({
        url,
        title,
        snippet: text,
        ...(date && { publishedAt: date }),
      }));
      return { sources, truncated: false };
    },
  };
}

/**
 * `tools.restrict` reaches only global tools, and the web profile registers these for each agent.
 * @param {Context} ctx
 */
function hideNativeWebTools(ctx) {
  ctx.on("system-prompt/assemble", async (_assembly, _context, next) => {
    const assembly = await next();
    return {
      ...assembly,
      tools: assembly.tools.filter(({ name }) => !NATIVE_WEB_TOOLS.includes(name)),
      sections: assembly.sections.filter(({ name }) => !NATIVE_WEB_TOOLS.includes(name.replace(/^tool:/, ""))),
    };
  });
  ctx.tools.guard(({ name }) => (NATIVE_WEB_TOOLS.includes(name) ? `${name} is switched off.` : undefined));
}
