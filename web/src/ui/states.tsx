import { CloudAlert, LoaderCircle, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { messageOf } from "@/api/errors";
import { t } from "@/i18n";
import { Button } from "./Button";

interface EmptyProps {
  icon: LucideIcon;
  title: string;
  action?: ReactNode;
  children?: ReactNode;
}

export function Empty({ icon: Icon, title, action, children }: EmptyProps) {
  return (
    <div className="m-auto grid max-w-sm justify-items-center gap-1 px-4 py-10 text-center">
      <span className="tint mb-2 rounded-xl p-3 text-accent">
        <Icon className="size-5" />
      </span>
      <p className="font-semibold text-base">{title}</p>
      {children && <p className="wrap-anywhere text-muted">{children}</p>}
      {action && <div className="mt-3 flex gap-2">{action}</div>}
    </div>
  );
}

export function Loading() {
  // It fades in late, so that a quick answer shows no flash.
  return (
    <div role="status" className="m-auto grid place-items-center p-10 starting:opacity-0 transition-opacity delay-200">
      <LoaderCircle className="size-5 animate-spin text-muted" />
      <span className="sr-only">{t("Loading")}</span>
    </div>
  );
}

export function Failure({ error, retry }: { error: unknown; retry: () => void }) {
  return (
    <Empty
      icon={CloudAlert}
      title={t("This could not be loaded")}
      action={<Button onClick={() => retry()}>{t("Try again")}</Button>}
    >
      {messageOf(error)}
    </Empty>
  );
}

interface LoadedProps<T> {
  query: { data: T | undefined; error: unknown; refetch: () => void };
  children: (data: T) => ReactNode;
}

/** Shows a query's data, or else that it is loading or has failed. */
export function Loaded<T>({ query, children }: LoadedProps<T>) {
  if (query.data !== undefined) return children(query.data);
  return query.error ? <Failure error={query.error} retry={query.refetch} /> : <Loading />;
}

interface Paged {
  hasNextPage: boolean;
  isFetchingNextPage: boolean;
  fetchNextPage: () => void;
}

export function LoadMore({ query }: { query: Paged }) {
  if (!query.hasNextPage) return null;
  return (
    <Button className="justify-self-center" busy={query.isFetchingNextPage} onClick={() => query.fetchNextPage()}>
      {t("Load more")}
    </Button>
  );
}
