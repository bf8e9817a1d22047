// The two forms in which data crosses to and from the addon quickly, and which napi-rs cannot describe.

/** A `T` as JSON text, alone or with the strings that never left JavaScript and their paths. `unpack` reads it. */
export type Packed<T> = (string | [json: string, paths: string, strings: string[]]) & { unpacked?: T };

/** A block of a reply. A call's arguments are best given as the text that the model sent, or as a parse with that text. */
export type SentBlock =
  | [kind: "text" | "reasoning", text: string]
  | [kind: "call", id: string, name: string, parsedOrText: unknown, textAsSent?: string];
