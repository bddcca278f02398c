import i18next from "i18next";
import singulars from "./en.json";

export const LANGUAGES = { en: "English", vi: "Tiếng Việt" };
export type Language = keyof typeof LANGUAGES;

const wanted = globalThis.localStorage?.getItem("language") ?? globalThis.navigator?.language;
export const language: Language = wanted?.startsWith("vi") ? "vi" : "en";

await i18next.init({
  lng: language,
  resources: { [language]: { translation: language === "vi" ? (await import("./vi")).default : singulars } },
  fallbackLng: false,
  keySeparator: false,
  nsSeparator: false,
  interpolation: { escapeValue: false },
});

/** Translates English text. The language is fixed while the page lives, so modules may call this as they load. */
export function t(english: string, values?: Record<string, unknown>): string {
  return i18next.t(english, { replace: values, count: values?.count as number | undefined });
}

export function setLanguage(chosen: string) {
  localStorage.setItem("language", chosen);
  location.reload();
}
