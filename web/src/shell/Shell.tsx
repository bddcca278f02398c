import { Link, Outlet, useParams } from "@tanstack/react-router";
import clsx from "clsx";
import { useUser } from "@/features/auth/session";
import { t } from "@/i18n";
import { Tip } from "@/ui/Button";
import { DESTINATIONS } from "./navigation";
import { UserMenu } from "./UserMenu";

/** A sidebar on a laptop, a rail beside a workflow, and a bar on a phone. */
export function Shell() {
  const { role } = useUser();
  const rail = useParams({ strict: false, select: (params) => "workflowId" in params });
  const label = rail ? "sr-only" : "max-md:sr-only";
  return (
    <div className="flex h-full max-md:flex-col">
      <nav
        aria-label={t("Main")}
        className={clsx(
          "flex shrink-0 gap-0.5 bg-surface p-2 max-md:items-center max-md:border-b md:flex-col md:border-r",
          rail ? "max-md:hidden md:w-13" : "md:w-56",
        )}
      >
        <Link to="/workflows" className="flex h-9 shrink-0 items-center gap-2.5 rounded-lg px-1 max-md:mr-1 md:mb-3">
          <img src="/icon.svg" alt="" className="size-7" />
          <span className={clsx("font-semibold text-base tracking-tight", label)}>Superstep</span>
        </Link>
        {DESTINATIONS.filter(({ roles }) => roles?.includes(role) ?? true).map((destination) => (
          <Tip key={destination.to} text={destination.label} side="right" disabled={!rail}>
            <Link
              to={destination.to}
              className="relative flex h-9 items-center gap-2.5 rounded-lg px-2.5 font-medium text-muted hover:bg-subtle hover:text-ink aria-[current]:tint aria-[current]:text-accent"
            >
              <destination.icon />
              <span className={label}>{destination.label}</span>
              {destination.badge && (
                <span className={clsx("-top-1 -right-1 ml-auto flex", rail ? "absolute" : "max-md:absolute")}>
                  <destination.badge />
                </span>
              )}
            </Link>
          </Tip>
        ))}
        <div className="grow" />
        <UserMenu compact={rail} />
      </nav>
      <main className="flex min-h-0 min-w-0 grow flex-col">
        <Outlet />
      </main>
    </div>
  );
}
