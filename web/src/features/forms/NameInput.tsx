import { useState } from "react";
import { t } from "@/i18n";
import { Input } from "@/ui/inputs";

interface NameInputProps {
  name: string;
  taken: string[];
  onRename: (name: string) => void;
  label?: string;
  className?: string;
}

export function nameFault(name: string, taken: string[]): string | undefined {
  if (name === "" || name.startsWith("__")) return t("A name cannot be empty or start with __.");
  return taken.includes(name) ? t("This name is taken.") : undefined;
}

/** A name that others refer to. It changes only on Enter or on leaving, and only to a name that is free. */
export function NameInput({
  name,
  taken,
  onRename,
  label = t("Name"),
  className = "font-mono text-xs",
}: NameInputProps) {
  const [typed, setTyped] = useState<string>();
  const wanted = typed?.trim().normalize() ?? name;
  const fault = wanted === name ? undefined : nameFault(wanted, taken);
  const commit = () => {
    if (wanted !== name && !fault) onRename(wanted);
    setTyped(undefined);
  };
  return (
    <div className="min-w-0 grow">
      <Input
        aria-label={label}
        aria-invalid={fault !== undefined}
        className={className}
        spellCheck={false}
        value={typed ?? name}
        onChange={(event) => setTyped(event.target.value)}
        onBlur={commit}
        onKeyDown={({ key, nativeEvent }) => {
          if (key === "Escape") setTyped(undefined);
          if (key === "Enter" && !fault && !nativeEvent.isComposing) commit();
        }}
      />
      {fault && <p className="mt-1 text-bad text-xs">{fault}</p>}
    </div>
  );
}
