import type { Node, OnEdgesChange, OnNodesChange } from "@xyflow/react";
import { useCallback, useMemo, useState } from "react";
import { moveNodes } from "@/features/editor/commands";
import { useEditor, useEditorState } from "@/features/editor/context";

import { useRunState } from "@/features/run/context";
import { wasTaken } from "@/features/run/trace";
import { linkId, linkOf } from "@/model/edges";
import { type Positions, sizeOf } from "@/model/layout";
import { type Edge, isTerminal, type Point } from "@/model/workflow";
import { nodeLabel } from "./edgeKinds";
import { type Line, toLines } from "./lines";

const NO_DATA = {};
const AT_REST: Positions = new Map();

function toNode(id: string, [x, y]: Point, selected: boolean): Node {
  const size = sizeOf(id);
  const type = isTerminal(id) ? "terminal" : "card";
  return { id, type, position: { x, y }, selected, ariaLabel: nodeLabel(id), data: NO_DATA, measured: size, ...size };
}

function toggled(ids: string[], changes: { id: string; selected: boolean }[]): string[] {
  const chosen = new Set(ids);
  for (const { id, selected } of changes) chosen[selected ? "add" : "delete"](id);
  return [...chosen];
}

/** The editor's graph in React Flow's terms. A drag stays here until it ends, and then is one edit. */
export function useGraph() {
  const editor = useEditor();
  const [positions, drawn, selection] = useEditorState((s) => [s.positions, s.workflow.edges, s.selection] as const);
  const [dragged, setDragged] = useState(AT_REST);

  const resting = useMemo(() => {
    const selected = new Set(selection.nodes);
    return [...positions].map(([name, point]) => toNode(name, point, selected.has(name)));
  }, [positions, selection.nodes]);
  const nodes = useMemo(
    () =>
      resting.map((node) => {
        const point = dragged.get(node.id);
        return point ? { ...toNode(node.id, point, node.selected === true), dragging: true } : node;
      }),
    [resting, dragged],
  );
  const lines = useMemo(() => toLines(drawn, positions), [drawn, positions]);
  const taken = useRunState(({ trace }) =>
    lines.map(({ id, source }) => wasTaken(trace, source, drawn[linkOf(id).index] as Edge)),
  );
  const edges = useMemo(() => {
    const chosen = new Set(selection.links.map(linkId));
    // Edges share stretches, so those that stand out are drawn above the others.
    return lines.map((line, index) => {
      const selected = chosen.has(line.id);
      return selected || taken[index]
        ? { ...line, selected, className: taken[index] ? "taken" : "", zIndex: selected ? -1 : -2 }
        : line;
    });
  }, [lines, taken, selection.links]);

  const onNodesChange: OnNodesChange = useCallback(
    (changes) => {
      const { selection } = editor.state;
      const [selects, moves] = [changes.getByType("select"), changes.getByType("position")];
      if (selects.length > 0) editor.select({ ...selection, nodes: toggled(selection.nodes, selects) });
      if (moves.length === 0) return;
      const points = new Map(moves.flatMap(({ id, position: to }) => (to ? [[id, [to.x, to.y] as Point]] : [])));
      const dragging = moves.some((move) => move.dragging);
      if (!dragging) moveNodes(editor, points, `move ${[...points.keys()]}`);
      setDragged(dragging ? points : AT_REST);
    },
    [editor],
  );
  const onEdgesChange: OnEdgesChange<Line> = useCallback(
    (changes) => {
      const { selection } = editor.state;
      editor.select({
        ...selection,
        links: toggled(selection.links.map(linkId), changes.getByType("select")).map(linkOf),
      });
    },
    [editor],
  );
  return { nodes, edges, onNodesChange, onEdgesChange };
}
