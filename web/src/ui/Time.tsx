import { formatRelative, formatTime } from "@/lib/format";

export function Time({ value }: { value: string }) {
  return (
    <time dateTime={value} title={formatTime(value)} className="whitespace-nowrap text-muted">
      {formatRelative(value)}
    </time>
  );
}
