import clsx from "clsx";
import { type CSSProperties, lazy, Suspense } from "react";
import type { Diagnostic } from "@/model/diagnostics";
import type { Scope } from "@/model/scope";
import type { Language } from "./languages";

export interface CodeProps {
  value: string;
  /** Without it, the text is read-only. */
  onChange?: (value: string) => void;
  language: Language;
  label: string;
  hint?: string;
  /** A file, with line numbers and search, rather than a form's field. */
  numbered?: boolean;
  scope?: () => Scope;
  diagnostics?: Diagnostic[];
  /** The first and last line to highlight. */
  marked?: [number, number];
  /** Shows how `value` differs from this. */
  original?: string;
}

const Mirror = lazy(() => import("./Mirror"));

/** CodeMirror, which is large and loads when it is first shown. */
export function Code({ className, rows = 1, ...props }: CodeProps & { className?: string; rows?: number }) {
  const pad = props.numbered ? 10 : 5;
  const style = { "--pad": `${pad}px`, "--least": `${rows * 20 + 2 * pad}px` } as CSSProperties;
  const plain = (
    <pre className="min-h-(--least) overflow-hidden whitespace-pre-wrap px-2.5 py-(--pad) text-xs/5">{props.value}</pre>
  );
  return (
    <div style={style} className={clsx("min-w-0 overflow-hidden", className)}>
      <Suspense fallback={plain}>
        <Mirror {...props} />
      </Suspense>
    </div>
  );
}

/** Code in a form. */
export function CodeInput({ invalid, ...props }: CodeProps & { rows?: number; invalid?: boolean }) {
  return (
    <Code
      {...props}
      className={clsx("control max-h-96 p-0", invalid && "border-bad", !props.onChange && "bg-subtle")}
    />
  );
}
