import * as v from "valibot";

export const SIDEBAR_WIDTH = { min: 180, max: 720 } as const;

export const CHAT_WIDTH = { min: 280, max: 900 } as const;

export const Preferences = v.object({
  theme: v.picklist(["system", "light", "dark"]),
  inline: v.boolean(),
  fullFile: v.boolean(),
  wrap: v.boolean(),
  byRisk: v.boolean(),
  chatWidth: v.pipe(v.number(), v.minValue(CHAT_WIDTH.min), v.maxValue(CHAT_WIDTH.max)),
  sidebarWidth: v.pipe(v.number(), v.minValue(SIDEBAR_WIDTH.min), v.maxValue(SIDEBAR_WIDTH.max)),
});
export type Preferences = v.InferOutput<typeof Preferences>;

export const DEFAULT_PREFERENCES: Preferences = {
  theme: "system",
  inline: false,
  fullFile: false,
  wrap: false,
  byRisk: false,
  sidebarWidth: 288,
  chatWidth: 380,
};
