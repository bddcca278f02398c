import clsx from "clsx";
import { useDiagnostics } from "@/features/editor/context";
import { isError } from "@/model/diagnostics";
import type { Path } from "@/model/workflow";
import { Prose } from "@/ui/Prose";

/** What the server finds wrong at `path`, and unless `exact`, below it. */
export function Problems({ path, exact }: { path: Path; exact?: boolean }) {
  return useDiagnostics(path, exact).map((found) => (
    <p
      key={found.path + found.message}
      className={clsx("wrap-anywhere text-xs first-letter:uppercase", isError(found) ? "text-bad" : "text-warn")}
    >
      <Prose text={found.message} />
    </p>
  ));
}

export const useInvalid = (path: Path) => useDiagnostics(path).some(isError);
