import { BaseEdge, EdgeLabelRenderer, type EdgeProps } from "@xyflow/react";
import clsx from "clsx";
import { useDiagnostics, useEditor, useEditorState } from "@/features/editor/context";
import { isError } from "@/model/diagnostics";
import { kindOf, linkOf } from "@/model/edges";
import { drawEdge } from "@/model/routing";
import { EDGE_KINDS } from "./edgeKinds";
import { expressionOf, LABEL_WIDTH, type Line } from "./lines";

export function EdgeLine(props: EdgeProps<Line>) {
  const editor = useEditor();
  const link = linkOf(props.id);
  const edge = useEditorState(({ workflow }) => workflow.edges[link.index]);
  const problems = useDiagnostics(["edges", link.index]);

  if (!edge || !props.data) return null;
  const kind = kindOf(edge);
  const { word, color } = EDGE_KINDS[kind];
  const expression = expressionOf(edge);
  const invalid = problems.some(isError);
  const { sourceX, sourceY, targetX, targetY } = props;
  const { path, label } = drawEdge([sourceX, sourceY], [targetX, targetY], props.data.channel);
  return (
    <g className="edge-line" data-kind={kind} data-invalid={invalid || undefined}>
      <BaseEdge path={path} interactionWidth={24} />
      <path className="edge-arrow" d={`M${targetX},${targetY + 4} l-4.5,-8 h9 z`} />
      {word && (
        <EdgeLabelRenderer>
          <button
            type="button"
            tabIndex={-1}
            title={problems[0]?.message ?? expression}
            style={{
              transform: `translate(-50%, -50%) translate(${label[0]}px, ${label[1]}px)`,
              maxWidth: LABEL_WIDTH,
            }}
            className={clsx(
              "nopan pointer-events-auto absolute flex h-6 items-center gap-1.5 rounded-md border bg-surface px-1.5 text-[11px]",
              props.selected && "border-accent",
              invalid && "border-bad",
            )}
            onClick={() => editor.inspect({ links: [link] })}
          >
            <span className={clsx("whitespace-nowrap font-semibold", color)}>{word}</span>
            {expression && <span className="truncate font-mono">{expression}</span>}
          </button>
        </EdgeLabelRenderer>
      )}
    </g>
  );
}
