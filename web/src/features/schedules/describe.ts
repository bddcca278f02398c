import cronstrue from "cronstrue";
import "cronstrue/locales/vi";
import { language } from "@/i18n";

/** A schedule in words, if it can be read. */
export function describeSchedule(schedule: string): string | undefined {
  try {
    return cronstrue.toString(schedule, { locale: language, use24HourTimeFormat: true });
  } catch {
    return undefined;
  }
}
