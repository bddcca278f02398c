import type { Schema } from "@/model/schema";
import type { Path } from "@/model/workflow";

/** What every control of a form gets. `onChange(undefined)` removes the value. */
export interface ControlProps {
  value: unknown;
  onChange: (value: unknown) => void;
  /** Where the value is in the workflow. */
  path: Path;
  label: string;
  schema: Schema;
}
