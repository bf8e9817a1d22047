// The settings card for Zhihu's Access Secret. DSH serves this one file as a plain script, so it imports nothing.

/** @import { Answer, Credentials, Page, PageContext, SecretState, Translated } from "./page.js" */

/** @type {Page} */ (/** @type {unknown} */ (globalThis)).__ModuleLoader__.load({
  id: "pi-deepseek-tools",
  factory(moduleOfPage) {
    const NAME = "pi-deepseek-tools";
    const { createElement: h, useEffect, useState } = moduleOfPage("react");
    const { document } = /** @type {Page} */ (/** @type {unknown} */ (globalThis));
    // A page that was open before the plugin was installed has no tag, and a new plugin has no options.
    const credential = document.querySelector(`meta[name="${NAME}:credential"]`)?.content ?? "ZHIHU_ACCESS_SECRET";

    const TEXTS = {
      en: {
        title: "Zhihu search",
        label: "Access Secret",
        source: "Get an Access Secret at ",
        unset: "Not set",
        stored: "Saved in the credential store",
        environment: "Set by the environment, and can be changed only there",
        dotenv: "Set by a .env file. A secret saved here takes its place",
        save: "Save",
        remove: "Remove",
        failed: "That did not work: ",
      },
      zh: {
        title: "知乎搜索",
        label: "Access Secret",
        source: "获取地址：",
        unset: "未设置",
        stored: "已保存到凭据存储",
        environment: "由环境变量提供，只能在环境变量中修改",
        dotenv: "由 .env 文件提供，在此保存的密钥会优先使用",
        save: "保存",
        remove: "移除",
        failed: "操作失败：",
      },
    };

    const color = (/** @type {string} */ name) => `var(--dsw-alias-${name})`;
    const border = `1px solid ${color("border-l2")}`;
    const control = { height: 34, padding: "0 12px", border, borderRadius: 8, font: "inherit", color: "inherit" };
    const STYLES = {
      card: { listStyle: "none", padding: "14px 16px", border, borderRadius: 12, background: color("bg-layer-3") },
      form: { display: "grid", gap: 8, fontSize: 13, color: color("label-primary") },
      title: { margin: 0, fontSize: 15, fontWeight: 600 },
      row: { display: "flex", flexWrap: "wrap", alignItems: "center", gap: 8 },
      input: { ...control, flex: "1 1 160px", background: "none" },
      note: { margin: 0, color: color("label-tertiary") },
      button: (/** @type {boolean} */ disabled) => ({ ...control, background: "none", opacity: disabled ? 0.4 : 1 }),
    };

    /** @param {PageContext} ctx @returns {Credentials} */
    function credentialStore(ctx) {
      const early = () => ctx.get("connection").api.credentials;
      return (
        ctx.get("remote.credentials") ?? {
          describe: async (refs) => ({
            ok: true,
            value: accepted((await early().describe({ refs })).result).credentials,
          }),
          set: async (ref, value) => (await early().set({ ref, value })).result,
          unset: async (ref) => (await early().unset({ ref })).result,
        }
      );
    }

    /** @template T @param {Answer<T>} answer */
    function accepted(answer) {
      if (!answer.ok) throw new Error(answer.error.message);
      return answer.value;
    }

    /** @param {SecretState} state */
    function whereSet({ configured, writable, source }) {
      if (!configured) return "unset";
      if (!writable) return "environment";
      return source?.endsWith("-env") ? "dotenv" : "stored";
    }

    /** @param {Translated & { store: Credentials }} props */
    function SecretForm({ t, store }) {
      const [place, setPlace] = useState("");
      const [typed, setTyped] = useState("");
      const [failure, setFailure] = useState("");

      /** Shows what the store says afterwards, not what was meant. @param {Promise<Answer<unknown>>} [change] */
      async function refresh(change) {
        try {
          if (change) accepted(await change);
          setTyped("");
          setFailure("");
          setPlace(whereSet(accepted(await store.describe([credential]))[credential]));
        } catch (error) {
          setFailure(/** @type {Error} */ (error).message);
        }
      }
      useEffect(() => void refresh(), []);

      /** @param {{ preventDefault: () => void }} event */
      function onSubmit(event) {
        event.preventDefault();
        refresh(store.set(credential, typed.trim()));
      }
      /** @param {string} text @param {boolean} disabled @param {object} props */
      const button = (text, disabled, props) =>
        h("button", { ...props, disabled, style: STYLES.button(disabled) }, t(text));
      const id = `${NAME}-secret`;
      const href = "https://developer.zhihu.com/profile";
      return h(
        "form",
        { onSubmit, "aria-label": t("title"), style: STYLES.form },
        h("h3", { style: STYLES.title }, t("title")),
        h(
          "p",
          { style: STYLES.note },
          t("source"),
          h("a", { href, target: "_blank", rel: "noreferrer", style: { color: "inherit" } }, href),
        ),
        h(
          "div",
          { style: STYLES.row },
          h("label", { htmlFor: id }, t("label")),
          h("input", {
            id,
            type: "password",
            autoComplete: "new-password",
            value: typed,
            disabled: !place || place === "environment",
            onChange: (/** @type {{ target: { value: string } }} */ { target }) => setTyped(target.value),
            style: STYLES.input,
          }),
          button("save", !typed.trim(), { type: "submit" }),
          button("remove", place !== "stored", { type: "button", onClick: () => refresh(store.unset(credential)) }),
        ),
        h("p", { role: "status", style: STYLES.note }, place && t(place)),
        failure && h("p", { role: "alert", style: { margin: 0, color: color("label-error") } }, t("failed"), failure),
      );
    }

    /** A slot that this version lacks is never filled. @param {PageContext} ctx */
    function fillSlots(ctx) {
      ctx.effect(() => ctx.locale.register(NAME, TEXTS));
      const form = (/** @type {Translated} */ { t }) => h(SecretForm, { t, store: credentialStore(ctx) });
      /** @param {string} name @param {typeof form} draw */
      const fill = (name, draw) =>
        ctx.slots.inject(name, () => ctx.slots.register({ name, key: NAME, locale: NAME }, draw));
      fill("settings.plugin.item", (props) => h("li", { style: STYLES.card }, form(props)));
      fill("plugins.bundle.config", form);
    }

    // An exported `inject` that a version cannot meet would keep the whole page from starting.
    return {
      apply(/** @type {PageContext} */ ctx) {
        if (credential) ctx.inject(["slots", "locale"], fillSlots);
      },
    };
  },
});
