// Stand-ins for DeepSeek's and Zhihu's web APIs on loopback. They refuse what the real services are documented to refuse.
import { EventEmitter, once } from "node:events";
import { createServer } from "node:http";
import { isIP } from "node:net";

export const DEEPSEEK_KEY = "sk-7f3a9c1e5b8d4f60a2c4e6b8d0f1wxyz";
export const ZHIHU_SECRET = "9d8c7b6a5f4e3d2c1b0a9f8e7d6cqrst";

export const HIT = {
  title: "Harbour tides",
  url: "https://example.org/tides",
  site_name: "Example Port",
  site_icon: null,
  authority: 3,
  rerank_score: 2.1437,
  date: "2026-03-04T16:00:00+00:00",
  snippet: "High water at 06:10.",
  summary: "# Harbour tides\n\nTwice a day.",
  content: "",
};

export const ITEM = {
  Title: "绿茶怎么泡? - 知乎",
  ContentType: "Answer",
  ContentID: "-7000000000000000123",
  ContentText: "泡<em>茶</em>用 Vec<T>。",
  Url: "https://www.zhihu.com/question/11/answer/22?utm_medium=openapi_platform&utm_source=abc",
  CommentCount: 4,
  VoteUpCount: 87,
  AuthorName: "茶客",
  EditTime: 1767196800,
  AuthorityLevel: "3",
};

/** A reply with a JSON body. */
export const json =
  (body, status = 200, headers = {}) =>
  (response) =>
    response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
export const refusal = (status, message = "Refused.", headers = {}) => json({ error: { message } }, status, headers);
export const envelope = (Code, Message) => json({ Code, Message, Data: null });
export const items = (Items) => json({ Code: 0, Message: "success", Data: { HasMore: false, Items } });
export const chunk = (delta, finish_reason = null, rest = {}) =>
  `data: ${JSON.stringify({ choices: [{ index: 0, delta, finish_reason }], ...rest })}\n\n`;
export const STREAM_END = `${chunk({}, "stop")}data: [DONE]\n\n`;
export const openStream = (response) => response.writeHead(200, { "content-type": "text/event-stream" });
export const events = (text) => (response) => openStream(response).end(text);
/** Sends the headers and the start of a body, and never the rest. */
export const stall = (response) => response.writeHead(200).write('{"results": [');
export const hangUp = (response) => response.destroy();

const isQuery = (text) => typeof text === "string" && text.trim() !== "" && [...text].length <= 128;

function deepseek({ method, path, key, body }, keys) {
  if (!keys.includes(key)) return refusal(401, `Authentication Fails, Your api key: ****${key.slice(-4)} is invalid`);
  if (method !== "POST") return refusal(400);
  if (path.endsWith("/fetch")) {
    const url = URL.parse(body.url);
    if (!/^https?:$/.test(url?.protocol) || url.username || body.url.length > 8192) return refusal(400);
    return json({ title: "Harbour tides", content: "\\# Tides\n\nHigh water\\: 06\\:10 \\(4\\.2 m\\)\\." });
  }
  const { query, count = 10, need_content = false, ori_question, localization } = body;
  const valid =
    isQuery(query) &&
    isQuery(ori_question ?? query) &&
    Number.isInteger(count) &&
    count >= 1 &&
    count <= 50 &&
    typeof need_content === "boolean" &&
    (!localization || isIP(localization));
  return valid ? json({ results: [{ ...HIT, content: need_content ? "The whole page." : "" }] }) : refusal(400);
}

const SORT = /^(VoteUpCount|CommentCount|EditTime)(:(asc|desc)?(:\(\d*,\d*\))?)?$/;
const TERM = /^(host[=!]="[^"\\ ]+"|publish_time(==|!=|[<>]=?)\d+)$/;

function zhihu({ method, path, key, query, headers, body }, keys) {
  const onTime = Math.abs(headers["x-request-timestamp"] - Date.now() / 1000) < 600;
  if (!keys.includes(key) || !onTime) return envelope(20001, "Authorization failed");
  if (path.endsWith("/completions")) {
    const known = ["zhida-fast-1p5", "zhida-thinking-1p5", "zhida-agent"].includes(body?.model);
    if (!known || !body.messages[0].content) return refusal(400, "model_not_found");
    const answer = chunk({ reasoning_content: "绿茶怕烫。" }) + chunk({ content: "约八十度。" });
    return events(`: keep-alive\n\n${answer}${STREAM_END}`);
  }
  const terms = query.Filter?.split(/ AND | OR /) ?? [];
  const forbiddenHost = path.endsWith("/zhihu_search") ? /^host/ : /[".]zhihu\.com"/;
  const valid =
    method === "GET" &&
    query.Query &&
    SORT.test(query.SortBy ?? "EditTime") &&
    ["all", "realtime", "static"].includes(query.SearchDB ?? "all") &&
    terms.every((term) => TERM.test(term) && !forbiddenHost.test(term));
  return valid ? items([ITEM]) : envelope(10001, "invalid parameter");
}

const ROUTES = {
  "/v1/tools/search": deepseek,
  "/v1/tools/fetch": deepseek,
  "/api/v1/content/zhihu_search": zhihu,
  "/api/v1/content/global_search": zhihu,
  "/v1/chat/completions": zhihu,
};

/** Answers from `script` while it lasts, then by the contracts. `requests` holds what arrived since `play`. */
export async function startWebServices(keys = [DEEPSEEK_KEY, ZHIHU_SECRET]) {
  const arrivals = new EventEmitter();
  const server = createServer(async (incoming, response) => {
    const url = new URL(incoming.url, services.url);
    const text = Buffer.concat(await Array.fromAsync(incoming)).toString();
    const request = {
      method: incoming.method,
      path: url.pathname,
      query: Object.fromEntries(url.searchParams),
      headers: incoming.headers,
      key: incoming.headers.authorization?.replace(/^Bearer /, "") ?? "",
      body: text ? JSON.parse(text) : undefined,
      closed: once(response, "close"),
    };
    services.requests.push(request);
    const route = incoming.headers["content-type"] === "application/json" ? ROUTES[request.path] : () => refusal(400);
    const reply = services.script.shift() ?? route?.(request, keys) ?? ((empty) => empty.writeHead(404).end());
    reply(response);
    arrivals.emit("request", request);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const services = {
    url: `http://127.0.0.1:${server.address().port}`,
    script: [],
    requests: [],
    play(replies = []) {
      services.script = [...replies];
      services.requests = [];
    },
    nextRequest: async () => (await once(arrivals, "request"))[0],
    stop: () => server.close().closeAllConnections(),
  };
  return services;
}
