import { Menu as Base } from "@base-ui/react/menu";
import clsx from "clsx";
import { Check, Ellipsis, type LucideIcon } from "lucide-react";
import type { ReactElement, ReactNode } from "react";
import { IconButton } from "./Button";

const ITEM =
  "flex cursor-pointer select-none items-center gap-2.5 rounded-lg px-2.5 py-1.5 outline-none data-highlighted:bg-subtle data-disabled:opacity-45";

export function Menu({ trigger, children }: { trigger: ReactElement; children: ReactNode }) {
  return (
    <Base.Root>
      <Base.Trigger render={trigger} />
      <Base.Portal>
        <Base.Positioner align="end" sideOffset={6}>
          <Base.Popup className="popup max-h-(--available-height) min-w-48 overflow-y-auto p-1">{children}</Base.Popup>
        </Base.Positioner>
      </Base.Portal>
    </Base.Root>
  );
}

export function MoreMenu({ label, small, children }: { label: string; small?: boolean; children: ReactNode }) {
  return <Menu trigger={<IconButton icon={Ellipsis} label={label} small={small} />}>{children}</Menu>;
}

interface MenuItemProps {
  icon?: LucideIcon;
  danger?: boolean;
  disabled?: boolean;
  onClick: () => void;
  children: ReactNode;
}

export function MenuItem({ icon: Icon, danger, children, ...rest }: MenuItemProps) {
  return (
    <Base.Item className={clsx(ITEM, danger && "text-bad")} {...rest}>
      {Icon && <Icon className={clsx(!danger && "text-muted")} />}
      {children}
    </Base.Item>
  );
}

export const MenuSeparator = () => <Base.Separator className="-mx-1 my-1 border-t" />;

interface MenuChoiceProps<T extends string> {
  label: string;
  options: Record<T, string>;
  value: T;
  onChange: (value: T) => void;
}

export function MenuChoice<T extends string>({ label, options, value, onChange }: MenuChoiceProps<T>) {
  return (
    <Base.RadioGroup value={value} onValueChange={(chosen) => onChange(chosen)}>
      <Base.GroupLabel className="px-2.5 py-1 text-muted text-xs">{label}</Base.GroupLabel>
      {Object.entries<string>(options).map(([key, text]) => (
        <Base.RadioItem key={key} value={key} closeOnClick className={clsx(ITEM, "justify-between")}>
          {text}
          <Base.RadioItemIndicator render={<Check className="text-accent" />} />
        </Base.RadioItem>
      ))}
    </Base.RadioGroup>
  );
}
