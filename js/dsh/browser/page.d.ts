// What the card uses of DSH's page. No published package describes both 0.1.0 and 0.1.7.

export type Answer<T> = { ok: true; value: T } | { ok: false; error: { message: string } };
export type SecretState = { configured: boolean; writable: boolean; source?: string };

/** 0.1.7's `remote.credentials`. */
export interface Credentials {
  describe(refs: string[]): Promise<Answer<Record<string, SecretState>>>;
  set(ref: string, value: string): Promise<Answer<unknown>>;
  unset(ref: string): Promise<Answer<unknown>>;
}

/** 0.1.0's `connection.api.credentials`. */
export interface EarlyCredentials {
  describe(request: { refs: string[] }): Promise<{ result: Answer<{ credentials: Record<string, SecretState> }> }>;
  set(request: { ref: string; value: string }): Promise<{ result: Answer<unknown> }>;
  unset(request: { ref: string }): Promise<{ result: Answer<unknown> }>;
}

export type Translated = { t: (key: string) => string };

export interface PageContext {
  get(name: "remote.credentials"): Credentials | undefined;
  get(name: "connection"): { api: { credentials: EarlyCredentials } };
  inject(services: string[], use: (scope: PageContext) => void): unknown;
  effect(start: () => unknown): unknown;
  locale: { register(namespace: string, texts: Record<string, Record<string, string>>): unknown };
  slots: {
    inject(slot: string, fill: () => unknown): unknown;
    register(entry: { name: string; key: string; locale: string }, draw: (props: Translated) => unknown): unknown;
  };
}

export interface React {
  createElement(type: unknown, props: object | null, ...children: unknown[]): unknown;
  useState<T>(initial: T): [T, (next: T) => void];
  useEffect(effect: () => void, dependencies: unknown[]): void;
}

export interface Page {
  document: { querySelector(selector: string): { content: string } | null };
  __ModuleLoader__: { load(module: { id: string; factory: (require: (name: "react") => React) => object }): void };
}
