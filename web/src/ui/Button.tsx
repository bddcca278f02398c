import { Tooltip } from "@base-ui/react/tooltip";
import clsx from "clsx";
import { LoaderCircle, type LucideIcon } from "lucide-react";
import type { ComponentProps, ReactElement, ReactNode } from "react";

const VARIANTS = {
  primary: "bg-brand text-white shadow-card hover:brightness-110",
  secondary: "border border-line-strong bg-surface text-ink shadow-card hover:bg-subtle",
  ghost: "text-muted hover:bg-subtle hover:text-ink aria-pressed:text-accent aria-pressed:tint",
  danger: "bg-[#c42534] text-white shadow-card hover:brightness-110",
};
const BASE =
  "inline-flex shrink-0 items-center justify-center gap-1.5 whitespace-nowrap rounded-lg font-medium transition-colors disabled:pointer-events-none disabled:opacity-45";

interface Look {
  variant?: keyof typeof VARIANTS;
  small?: boolean;
}

/** For links that look like buttons. */
export const buttonClass = ({ variant = "secondary", small }: Look = {}) =>
  clsx(BASE, VARIANTS[variant], small ? "h-7 px-2 text-xs [&>svg]:size-3.5" : "h-8 px-3");

type ButtonProps = ComponentProps<"button"> & Look & { icon?: LucideIcon; busy?: boolean };

export function Button({ variant, small, icon: Icon, busy, disabled, className, children, ...rest }: ButtonProps) {
  return (
    <button
      type="button"
      disabled={disabled || busy}
      className={clsx(buttonClass({ variant, small }), className)}
      {...rest}
    >
      {busy ? <LoaderCircle className="animate-spin" /> : Icon && <Icon />}
      {children}
    </button>
  );
}

type IconButtonProps = ComponentProps<"button"> & Look & { icon: LucideIcon; label: string };

export function IconButton({ variant = "ghost", small, icon: Icon, label, className, ...rest }: IconButtonProps) {
  const size = small ? "size-6 rounded-md [&>svg]:size-3.5" : "size-8";
  return (
    <Tip text={label}>
      <button type="button" aria-label={label} className={clsx(BASE, VARIANTS[variant], size, className)} {...rest}>
        <Icon />
      </button>
    </Tip>
  );
}

interface TipProps {
  text: ReactNode;
  side?: "top" | "right";
  disabled?: boolean;
  children: ReactElement;
}

export function Tip({ text, side, disabled, children }: TipProps) {
  return (
    <Tooltip.Root disabled={disabled} disableHoverablePopup>
      <Tooltip.Trigger delay={350} render={children} />
      <Tooltip.Portal>
        <Tooltip.Positioner side={side} sideOffset={6}>
          <Tooltip.Popup className="max-w-64 rounded-md bg-ink px-2 py-1 text-surface text-xs">{text}</Tooltip.Popup>
        </Tooltip.Positioner>
      </Tooltip.Portal>
    </Tooltip.Root>
  );
}
