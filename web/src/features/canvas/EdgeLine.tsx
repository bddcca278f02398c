import { BaseEdge, type Edge, EdgeLabelRenderer, type EdgeProps } from "@xyflow/react";
import clsx from "clsx";
import { useDiagnostics, useEditor, useEditorState } from "@/features/editor/context";
import { useRunState } from "@/features/run/context";
import { wasTaken } from "@/features/run/trace";
import { isError } from "@/model/diagnostics";
import { kindOf, linkOf } from "@/model/edges";
import { textOf } from "@/model/workflow";
import { EDGE_KINDS } from "./edgeKinds";
import { route } from "./route";

export type Line = Edge<{ lane: number }>;

export function EdgeLine(props: EdgeProps<Line>) {
  const editor = useEditor();
  const link = linkOf(props.id);
  const edge = useEditorState(({ workflow }) => workflow.edges[link.index]);
  const problems = useDiagnostics(["edges", link.index]);
  const taken = useRunState(({ trace }) => edge !== undefined && wasTaken(trace, link.from, edge));
  if (!edge) return null;
  const kind = kindOf(edge);
  const { word, color } = EDGE_KINDS[kind];
  const expression = textOf(edge.when ?? edge.each);
  const invalid = problems.some(isError);
  const [path, x, y] = route(props, props.data?.lane ?? 0);
  return (
    <g className="edge-line" data-kind={kind} data-taken={taken || undefined} data-invalid={invalid || undefined}>
      <BaseEdge path={path} interactionWidth={24} />
      <path className="edge-arrow" d={`M${props.targetX},${props.targetY + 2} l-4.5,-8 h9 z`} />
      {word && (
        <EdgeLabelRenderer>
          <button
            type="button"
            tabIndex={-1}
            title={problems[0]?.message ?? expression}
            style={{ transform: `translate(-50%, -50%) translate(${x}px, ${y}px)` }}
            className={clsx(
              "nopan pointer-events-auto absolute flex h-6 max-w-44 items-center gap-1.5 rounded-md border bg-surface px-1.5 text-[11px]",
              props.selected && "z-10 max-w-96 border-accent",
              invalid && "border-bad",
            )}
            onClick={() => editor.inspect({ links: [link] })}
          >
            <span className={clsx("whitespace-nowrap font-semibold", color)}>{word}</span>
            {expression && <span className="truncate font-mono">{expression.replaceAll("state.", "")}</span>}
          </button>
        </EdgeLabelRenderer>
      )}
    </g>
  );
}
