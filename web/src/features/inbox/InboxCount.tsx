import { useQuery } from "@tanstack/react-query";
import { countQuery } from "./queries";

export function InboxCount() {
  const { data: count } = useQuery(countQuery);
  if (!count) return null;
  return (
    <span className="h-4.5 min-w-4.5 rounded-full bg-brand px-1 text-center font-semibold text-[11px] text-white leading-4.5 tabular-nums">
      {count > 99 ? "99+" : count}
    </span>
  );
}
