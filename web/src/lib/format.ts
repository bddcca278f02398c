import { language, t } from "@/i18n";

/** The browser's own variant of the language, which decides the order of a date's parts. */
const locale = globalThis.navigator?.languages?.find((wanted) => wanted.startsWith(language)) ?? language;

const relative = new Intl.RelativeTimeFormat(locale, { numeric: "auto" });
const exact = new Intl.DateTimeFormat(locale, { dateStyle: "medium", timeStyle: "medium" });
const UNITS = [
  ["year", 31_536_000],
  ["month", 2_592_000],
  ["day", 86_400],
  ["hour", 3_600],
  ["minute", 60],
] as const;

export const formatTime = (time: string | number) => exact.format(new Date(time));

export const formatNumber = (value: number, maximumFractionDigits = 0) =>
  value.toLocaleString(locale, { maximumFractionDigits });

export function formatRelative(time: string): string {
  const seconds = (Date.parse(time) - Date.now()) / 1000;
  const [unit, length] = UNITS.find(([, length]) => Math.abs(seconds) >= length) ?? [];
  if (unit) return relative.format(Math.round(seconds / length), unit);
  return seconds > 5 ? relative.format(Math.round(seconds), "second") : t("just now");
}

export function formatDuration(milliseconds: number): string {
  if (milliseconds < 1) return "<1 ms";
  if (milliseconds < 1000) return `${formatNumber(milliseconds)} ms`;
  if (milliseconds < 120_000) return `${formatNumber(milliseconds / 1000, 1)} s`;
  if (milliseconds < 7_200_000) return `${formatNumber(milliseconds / 60_000)} min`;
  return `${formatNumber(milliseconds / 3_600_000, 1)} h`;
}
