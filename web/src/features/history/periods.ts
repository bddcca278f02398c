import { t } from "@/i18n";

const [MINUTE, HOUR, DAY] = [60, 3600, 86_400];

export const PERIODS = {
  hour: { label: t("Last hour"), bucket: MINUTE, count: 60 },
  day: { label: t("Last 24 hours"), bucket: HOUR / 2, count: 48 },
  week: { label: t("Last 7 days"), bucket: 3 * HOUR, count: 56 },
  month: { label: t("Last 30 days"), bucket: DAY, count: 30 },
};
export type Period = keyof typeof PERIODS;

/** The start of a period, in milliseconds, such that its buckets begin at round local times and the last holds now. */
export function startOf(period: Period): number {
  const { bucket, count } = PERIODS[period];
  const offset = new Date().getTimezoneOffset() * MINUTE;
  return ((Math.floor((Date.now() / 1000 - offset) / bucket) - count + 1) * bucket + offset) * 1000;
}
