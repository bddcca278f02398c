import { createContext, type ReactNode, useState } from "react";
import { t } from "@/i18n";
import type { Path } from "@/model/workflow";
import { Prose } from "@/ui/Prose";
import { Problems } from "./Problems";

/** The place beside the label, where a control may put a button of its own. */
export const LabelSlot = createContext<HTMLElement | null>(null);

interface SettingProps {
  label: ReactNode;
  hint?: string;
  path: Path;
  /** Whether the control's parts show their own problems. */
  composite?: boolean;
  /** Whether it is required and empty. */
  missing?: boolean;
  actions?: ReactNode;
  children: ReactNode;
}

export function Setting({ label, hint, path, composite, missing, actions, children }: SettingProps) {
  const [slot, setSlot] = useState<HTMLElement | null>(null);
  return (
    <div className="grid grid-cols-1 gap-1.5">
      <div>
        <div className="flex h-5 items-center gap-0.5">
          <span className="min-w-0 grow truncate font-medium">
            {label}
            {missing && <span className="ml-2 font-normal text-bad text-xs">{t("Required")}</span>}
          </span>
          <span ref={setSlot} className="flex" />
          {actions}
        </div>
        {hint && (
          <p className="text-muted text-xs">
            <Prose text={hint} />
          </p>
        )}
      </div>
      <LabelSlot value={slot}>{children}</LabelSlot>
      <Problems path={path} exact={composite} />
    </div>
  );
}
