import type { ReactNode } from "react";
import { useEditable } from "@/features/editor/context";

/** A form's controls, all disabled for someone who may only look. */
export function Settings({ children }: { children: ReactNode }) {
  return (
    <fieldset disabled={!useEditable()} className="grid min-w-0 grid-cols-1 gap-4">
      {children}
    </fieldset>
  );
}

export function Part({ title, hint, children }: { title: string; hint?: string; children: ReactNode }) {
  return (
    <section className="-mx-4 grid grid-cols-1 gap-2 border-t px-4 pt-4 first:border-t-0 first:pt-0">
      <div>
        <h2 className="font-semibold">{title}</h2>
        {hint && <p className="text-muted text-xs">{hint}</p>}
      </div>
      {children}
    </section>
  );
}
