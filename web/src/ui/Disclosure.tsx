import clsx from "clsx";
import { ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";

interface DisclosureProps {
  summary: ReactNode;
  /** Opens it at first, and whenever this turns true. */
  open?: boolean;
  boxed?: boolean;
  actions?: ReactNode;
  children: ReactNode;
}

export function Disclosure({ summary, open = false, boxed, actions, children }: DisclosureProps) {
  const [shown, setShown] = useState(open);
  const [wasOpen, setWasOpen] = useState(open);
  if (open !== wasOpen) {
    setWasOpen(open);
    if (open) setShown(true);
  }
  return (
    <div className={clsx("min-w-0", boxed && "rounded-lg border bg-surface")}>
      <div className={clsx("flex items-center gap-1", boxed && "pr-1.5")}>
        {/* No button: a disabled fieldset around it must still open. */}
        <details open={shown} className="min-w-0 grow" onToggle={(event) => setShown(event.currentTarget.open)}>
          <summary className={clsx("flex items-center gap-1.5 rounded-lg font-medium", boxed ? "min-h-9 pl-2" : "h-6")}>
            <ChevronRight className={clsx("size-3.5 text-muted transition-transform", shown && "rotate-90")} />
            {summary}
          </summary>
        </details>
        {actions}
      </div>
      {shown && <div className={clsx("grid grid-cols-1 gap-4", boxed ? "border-t p-3" : "pt-3")}>{children}</div>}
    </div>
  );
}
