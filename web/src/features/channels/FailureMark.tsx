import { useQuery } from "@tanstack/react-query";
import { t } from "@/i18n";
import { failuresQuery } from "./queries";

export function FailureMark() {
  const { data } = useQuery(failuresQuery);
  if (!data?.length) return null;
  return <span role="img" aria-label={t("Failed deliveries")} className="m-1.5 size-2 rounded-full bg-bad" />;
}
