import { useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { range, sumBy } from "es-toolkit";
import { api, items } from "@/api/client";
import { t } from "@/i18n";
import { formatDuration, formatNumber, formatTime } from "@/lib/format";
import { PERIODS, type Period, startOf } from "./periods";

async function loadBuckets(id: string, period: Period) {
  const { bucket, count } = PERIODS[period];
  const since = startOf(period);
  const query = { since: new Date(since).toISOString(), bucket_seconds: bucket };
  const found = await items(api.GET("/api/workflows/{id}/activity", { params: { path: { id }, query } }));
  const byStart = new Map(found.map((entry) => [Date.parse(entry.start), entry]));
  return range(count).map((index) => {
    const start = since + index * bucket * 1000;
    const { runs = 0, failures = 0, mean_duration_ms } = byStart.get(start) ?? {};
    return { start, runs, failures, duration: mean_duration_ms ?? 0 };
  });
}

export function ActivityChart({ id, period }: { id: string; period: Period }) {
  const { data: buckets } = useQuery({
    queryKey: ["workflow", id, "activity", period],
    queryFn: () => loadBuckets(id, period),
    refetchInterval: 30_000,
  });
  const total = (part: "runs" | "failures") => sumBy(buckets ?? [], (bucket) => bucket[part]);
  const mean = sumBy(buckets ?? [], ({ runs, duration }) => runs * duration) / total("runs");
  const charts = [
    { part: "runs", title: t("Runs"), figure: total("runs"), format: formatNumber, color: "bg-accent" },
    { part: "failures", title: t("Failures"), figure: total("failures"), format: formatNumber, color: "bg-bad" },
    { part: "duration", title: t("Mean duration"), figure: mean, format: formatDuration, color: "bg-teal" },
  ] as const;
  return (
    <div className="grid grid-cols-3 gap-2 sm:gap-4">
      {charts.map(({ part, title, figure, format, color }) => {
        const highest = Math.max(...(buckets ?? []).map((bucket) => bucket[part])) || 1;
        return (
          <figure key={part} className="card p-3 sm:p-4">
            <figcaption>
              <span className="flex justify-between gap-2 text-muted text-xs">
                <span className="truncate font-medium">{title}</span>
                <span className="max-lg:hidden">{PERIODS[period].label}</span>
              </span>
              <span className="block font-semibold text-xl tabular-nums">
                {buckets && !Number.isNaN(figure) ? format(figure) : "–"}
              </span>
            </figcaption>
            <div aria-hidden className="mt-2 flex h-12 sm:gap-px">
              {buckets?.map(({ start, [part]: value }) => (
                <div
                  key={start}
                  title={`${formatTime(start)}\n${value ? format(value) : 0}`}
                  className="flex flex-1 items-end hover:bg-subtle"
                >
                  <div
                    className={clsx("min-h-0.5 w-full rounded-t-xs", value ? color : "bg-line")}
                    style={{ height: `${(100 * value) / highest}%` }}
                  />
                </div>
              ))}
            </div>
          </figure>
        );
      })}
    </div>
  );
}
