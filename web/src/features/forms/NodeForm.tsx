import { NODE_TYPES } from "@/features/canvas/nodeTypes";
import { useEditor } from "@/features/editor/context";
import type { Data } from "@/lib/json";
import { NODE_SCHEMAS } from "@/model/schema";
import { starter } from "@/model/starters";
import { dataOf, textOf } from "@/model/workflow";
import { Select } from "@/ui/inputs";
import type { ControlProps } from "./control";
import { Problems } from "./Problems";
import { SchemaForm } from "./SchemaForm";

const TYPE_OPTIONS = Object.fromEntries([...NODE_TYPES].map(([type, { label }]) => [type, label]));

/** The settings that mean nothing to this node as it is set up. */
function unused(node: Data, isTool: boolean): string[] {
  const keys = isTool ? ["update", "description", "history"] : [];
  if (node.type === "human") keys.push("timeout_seconds", "retry");
  if (node.type === "http" && (node.method ?? "GET") === "GET") keys.push("json", "form", "body");
  if (node.type === "store") keys.push(...(node.op === "search" ? ["key"] : ["query", "filter", "limit"]));
  if (node.type === "store" && node.op !== "put") keys.push("value");
  return keys;
}

export function NodeForm({ value, onChange, path }: Pick<ControlProps, "value" | "onChange" | "path">) {
  const node = dataOf(value);
  const schema = NODE_SCHEMAS.get(textOf(node.type));
  const hidden = unused(node, path.length > 2).filter((key) => !(key in node));
  const keys = Object.keys(schema?.properties ?? {}).filter((key) => key !== "type" && !hidden.includes(key));
  const rare = node.type === "http" ? ["description", "body"] : ["description"];
  return schema ? (
    <SchemaForm {...{ schema, value, onChange, path, keys, rare }} />
  ) : (
    <Problems path={[...path, "type"]} />
  );
}

/** A tool's node, whose type can be chosen. */
export function NodeControl(props: ControlProps) {
  const editor = useEditor();
  const setType = (type: string) => props.onChange(starter(type, { ...editor.state.workflow, state: {} }));
  return (
    <>
      <Select
        aria-label={props.label}
        options={TYPE_OPTIONS}
        value={textOf(dataOf(props.value).type)}
        onChange={setType}
      />
      <div className="mt-2 grid grid-cols-1 gap-4 border-l-2 pl-3">
        <NodeForm {...props} />
      </div>
    </>
  );
}
