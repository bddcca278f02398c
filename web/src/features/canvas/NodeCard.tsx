import { Handle, type NodeProps, Position } from "@xyflow/react";
import clsx from "clsx";
import { CircleAlert, Flag, Play, TriangleAlert } from "lucide-react";
import { useDiagnostics, useEditorState } from "@/features/editor/context";
import { useRunState } from "@/features/run/context";
import { TaskIcon } from "@/features/run/TaskIcon";
import { startsAtInput } from "@/features/run/trace";
import { t } from "@/i18n";
import { isError } from "@/model/diagnostics";
import { START } from "@/model/workflow";
import { NodeIcon, nodeType } from "./nodeTypes";
import { summaryOf } from "./summary";

export function NodeCard({ id, isConnectable }: NodeProps) {
  const node = useEditorState(({ workflow }) => workflow.nodes[id]);
  const problems = useDiagnostics(["nodes", id]);
  const visit = useRunState(({ trace }) => trace.nodes.get(id));
  const more = useRunState(({ trace }) => (startsAtInput(trace.turn) ? "" : "+"));
  const breakpoint = useRunState(({ breakpoints }) => breakpoints.includes(id));
  if (!node) return null;
  const invalid = problems.some(isError);
  const Problem = invalid ? CircleAlert : TriangleAlert;
  return (
    <div className="node-card gap-3 rounded-xl px-3" data-status={visit?.status} data-invalid={invalid || undefined}>
      <Handle type="target" position={Position.Top} isConnectable={isConnectable} isConnectableStart={false} />
      <NodeIcon type={node.type} />
      <div className="min-w-0 grow">
        <p className="truncate font-semibold text-[14px]">{id}</p>
        <p className="truncate text-muted text-xs">{summaryOf(node) || nodeType(node.type).label}</p>
      </div>
      {problems.length > 0 && (
        <span role="img" title={problems.map(({ message }) => message).join("\n")} aria-label={problems[0]?.message}>
          <Problem className={invalid ? "text-bad" : "text-warn"} />
        </span>
      )}
      {visit && (
        <span className="-top-2.5 -right-2 absolute flex items-center gap-1 rounded-full border bg-surface p-0.5 font-medium text-xs">
          <TaskIcon status={visit.status} />
          {visit.count > 1 && (
            <span className="pr-1">
              {visit.count}
              {more}
            </span>
          )}
        </span>
      )}
      {breakpoint && (
        <span
          role="img"
          aria-label={t("Breakpoint")}
          className="-top-1.5 -left-1.5 absolute size-3.5 rounded-full bg-bad ring-2 ring-page"
        />
      )}
      <Handle type="source" position={Position.Bottom} isConnectable={isConnectable} />
    </div>
  );
}

export function TerminalCard({ id, isConnectable }: NodeProps) {
  const start = id === START;
  const Icon = start ? Play : Flag;
  return (
    <div className="node-card justify-center gap-1.5 rounded-full font-medium">
      <Icon className={clsx("size-3.5", start ? "fill-current text-good" : "text-muted")} />
      {start ? t("Start") : t("End")}
      <Handle
        type={start ? "source" : "target"}
        position={start ? Position.Bottom : Position.Top}
        isConnectable={isConnectable}
        isConnectableStart={start}
      />
    </div>
  );
}
