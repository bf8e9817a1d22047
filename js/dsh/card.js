// The server's half of the settings card. `browser/card.js` is the other.

/**
 * @typedef {{ register?: (namespace: string, schema: () => object) => void }} SettingsSections
 * @typedef {{ tapIndex: (transform: (html: string) => string) => () => void }} WebServer
 */

const NAME = "pi-deepseek-tools";

/** All that DSH asks of a schema: to give the section's value, and to describe itself. */
const NO_FIELDS = Object.assign(() => ({}), { toJSON: () => ({ type: "object", meta: {}, dict: {} }) });

/**
 * @param {import("@deepseek-ai/cordis").Context} ctx
 * @param {string} credential where the tools look for the secret; empty if they need none
 */
export function offerCard(ctx, credential) {
  // Early versions draw a card only for a settings section of its name. 0.1.7 has no sections.
  ctx.inject(["settings"], (scope) => {
    /** @type {SettingsSections} */ (scope.get("settings")).register?.(NAME, NO_FIELDS);
  });
  // The page is the one channel to the browser that every version has.
  const tag = `<meta name="${NAME}:credential" content="${encodeURIComponent(credential)}">`;
  ctx.inject(["webServer"], (scope) => {
    const server = /** @type {WebServer} */ (scope.get("webServer"));
    scope.effect(() => server.tapIndex((html) => html.replace("</head>", `${tag}</head>`)));
  });
}
