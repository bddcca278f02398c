import { NodeIcon } from "@/features/canvas/nodeTypes";
import { useDiagnostics } from "@/features/editor/context";
import { isBlank } from "@/features/values/notations";
import { t } from "@/i18n";
import { freeName } from "@/lib/text";
import { definition } from "@/model/schema";
import { dataOf, listOf, textOf } from "@/model/workflow";
import { Badge } from "@/ui/Badge";
import { Disclosure } from "@/ui/Disclosure";
import { Checkbox } from "@/ui/inputs";
import { AddButton, RemoveButton } from "./collections";
import type { ControlProps } from "./control";
import { Problems } from "./Problems";
import { GroupControl, SchemaForm } from "./SchemaForm";

export function ToolsControl({ value, onChange, path }: ControlProps) {
  const tools = listOf(value).map(dataOf);
  const name = freeName(
    "my_tool",
    tools.map((tool) => textOf(tool.name)),
  );
  return (
    <>
      {tools.map((tool, index) => (
        <Tool
          // biome-ignore lint/suspicious/noArrayIndexKey: a tool must stay open while its name is typed
          key={index}
          path={[...path, index]}
          value={tool}
          onChange={(next) => onChange(next ? tools.with(index, dataOf(next)) : tools.toSpliced(index, 1))}
        />
      ))}
      <div className="flex gap-2">
        <AddButton onClick={() => onChange([...tools, { name, node: { type: "http" } }])}>{t("Add tool")}</AddButton>
        <AddButton onClick={() => onChange([...tools, { mcp: "" }])}>{t("Add MCP server")}</AddButton>
      </div>
    </>
  );
}

function Tool(props: Pick<ControlProps, "value" | "onChange" | "path">) {
  const tool = dataOf(props.value);
  const isServer = "mcp" in tool;
  const name = textOf(tool.name ?? tool.mcp) || t("MCP server");
  const unfinished = tool.mcp === "" || (!isServer && !tool.description);
  const summary = (
    <>
      <NodeIcon small type={isServer ? "mcp" : dataOf(tool.node).type} />
      <span className="grow truncate">{name}</span>
      {Boolean(tool.approval) && <Badge tone="warn">{t("Needs approval")}</Badge>}
    </>
  );
  return (
    <Disclosure
      boxed
      summary={summary}
      open={useDiagnostics(props.path).length > 0 || unfinished}
      actions={<RemoveButton name={name} onClick={() => props.onChange(undefined)} />}
    >
      <Problems exact path={props.path} />
      <SchemaForm {...props} schema={definition(isServer ? "McpTools" : "NodeTool")} />
    </Disclosure>
  );
}

export function ApprovalControl({ value, onChange, ...props }: ControlProps) {
  return (
    <>
      <Checkbox
        label={t("Ask a person before each call")}
        checked={Boolean(value)}
        onChange={(asks) => onChange(asks || undefined)}
      />
      {Boolean(value) && (
        <GroupControl
          {...props}
          schema={definition("Policy")}
          value={value}
          onChange={(policy) => onChange(isBlank(policy) || policy)}
        />
      )}
    </>
  );
}
