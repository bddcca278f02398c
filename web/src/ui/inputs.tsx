import clsx from "clsx";
import { ChevronDown, Search } from "lucide-react";
import { type ComponentProps, type ReactNode, useId } from "react";

export function Input({ className, ...rest }: ComponentProps<"input">) {
  return <input className={clsx("control", className)} {...rest} />;
}

export function Textarea({ className, ...rest }: ComponentProps<"textarea">) {
  return <textarea className={clsx("control field-sizing-content resize-none py-1.5", className)} {...rest} />;
}

/** An input that offers `suggestions` and accepts anything. */
export function SuggestInput({ suggestions, ...rest }: ComponentProps<"input"> & { suggestions: string[] }) {
  const id = useId();
  return (
    <>
      <Input list={id} autoComplete="off" spellCheck={false} {...rest} />
      <datalist id={id}>
        {suggestions.map((suggestion) => (
          <option key={suggestion} value={suggestion} />
        ))}
      </datalist>
    </>
  );
}

export function SearchInput({ label, className, ...rest }: ComponentProps<"input"> & { label: string }) {
  return (
    <div className={clsx("relative", className)}>
      <Search className="pointer-events-none absolute top-2 left-2.5 text-muted" />
      <Input type="search" aria-label={label} placeholder={label} className="pl-8" {...rest} />
    </div>
  );
}

type SelectProps<T extends string> = Omit<ComponentProps<"select">, "onChange"> & {
  /** Values and their labels. */
  options: Partial<Record<T, string>>;
  onChange?: (value: NoInfer<T>) => void;
  /** The label of the empty value, if that can be chosen. */
  empty?: string;
};

export function Select<T extends string = string>({ options, onChange, empty, className, ...rest }: SelectProps<T>) {
  const { value } = rest;
  return (
    <div className={clsx("relative min-w-0", className)}>
      <select
        className="control appearance-none truncate pr-7"
        onChange={(event) => onChange?.(event.target.value as T)}
        {...rest}
      >
        {empty !== undefined && <option value="">{empty}</option>}
        {value && !Object.hasOwn(options, String(value)) ? <option>{String(value)}</option> : null}
        {Object.entries<string | undefined>(options).map(([key, label]) => (
          <option key={key} value={key}>
            {label}
          </option>
        ))}
      </select>
      <ChevronDown className="pointer-events-none absolute top-2 right-2 text-muted" />
    </div>
  );
}

/** Options that are their own labels. */
export const plainOptions = (values: readonly string[]) => Object.fromEntries(values.map((value) => [value, value]));

type CheckboxProps = Omit<ComponentProps<"input">, "onChange"> & {
  label: ReactNode;
  onChange?: (checked: boolean) => void;
};

export function Checkbox({ label, onChange, ...rest }: CheckboxProps) {
  return (
    <label className="flex min-h-6 w-fit cursor-pointer items-center gap-2">
      <input
        type="checkbox"
        className="size-4 shrink-0 accent-brand"
        onChange={(event) => onChange?.(event.target.checked)}
        {...rest}
      />
      {label}
    </label>
  );
}

export function Field({ label, hint, children }: { label: ReactNode; hint?: ReactNode; children: ReactNode }) {
  return (
    <div className="grid min-w-0 grid-cols-1 content-start gap-1.5">
      {/* biome-ignore lint/a11y/noLabelWithoutControl: the control is among the children */}
      <label className="grid grid-cols-1 gap-1.5">
        <span className="font-medium">{label}</span>
        {children}
      </label>
      {hint && <p className="text-muted text-xs">{hint}</p>}
    </div>
  );
}
