import { Toggle } from "@base-ui/react/toggle";
import { ToggleGroup } from "@base-ui/react/toggle-group";

interface SegmentsProps<T extends string> {
  label: string;
  options: Record<T, string>;
  value: T;
  onChange: (value: T) => void;
}

/** A choice among a few views. */
export function Segments<T extends string>({ label, options, value, onChange }: SegmentsProps<T>) {
  return (
    <ToggleGroup
      aria-label={label}
      value={[value]}
      onValueChange={([chosen]) => chosen && onChange(chosen as T)}
      className="flex w-fit shrink-0 rounded-lg bg-subtle p-0.5"
    >
      {Object.entries<string>(options).map(([key, text]) => (
        <Toggle
          key={key}
          value={key}
          className="h-7 whitespace-nowrap rounded-md px-2.5 font-medium text-muted hover:text-ink data-pressed:bg-[light-dark(#fff,var(--color-line-strong))] data-pressed:text-ink data-pressed:shadow-card"
        >
          {text}
        </Toggle>
      ))}
    </ToggleGroup>
  );
}
