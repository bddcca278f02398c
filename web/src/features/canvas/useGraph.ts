import type { Node, OnEdgesChange, OnNodesChange } from "@xyflow/react";
import { useCallback, useMemo, useState } from "react";
import { moveNodes } from "@/features/editor/commands";
import { useEditor, useEditorState } from "@/features/editor/context";
import { t } from "@/i18n";
import { linkId, linkOf } from "@/model/edges";
import { type Positions, sizeOf } from "@/model/layout";
import { type Edge, isTerminal, type Point, sourcesOf } from "@/model/workflow";
import type { Line } from "./EdgeLine";
import { nodeLabel } from "./edgeKinds";

const NO_DATA = {};
const AT_REST: Positions = new Map();

function toNode(id: string, [x, y]: Point, selected: boolean): Node {
  const size = sizeOf(id);
  const type = isTerminal(id) ? "terminal" : "card";
  return { id, type, position: { x, y }, selected, ariaLabel: nodeLabel(id), data: NO_DATA, measured: size, ...size };
}

function toLines(edges: Edge[], positions: Positions, selected: Set<string>): Line[] {
  const lanes = new Map<string, number>();
  return edges.flatMap((edge, index) =>
    [...new Set(sourcesOf(edge))]
      .filter((from) => positions.has(from) && positions.has(edge.to))
      .map((from) => {
        const [id, pair] = [linkId({ index, from }), `${from}|${edge.to}`];
        const lane = lanes.get(pair) ?? 0;
        lanes.set(pair, lane + 1);
        const ariaLabel = t("Edge from {{from}} to {{to}}", { from: nodeLabel(from), to: nodeLabel(edge.to) });
        return {
          id,
          type: "line",
          source: from,
          target: edge.to,
          selected: selected.has(id),
          ariaLabel,
          data: { lane },
        };
      }),
  );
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
  const edges = useMemo(
    () => toLines(drawn, positions, new Set(selection.links.map(linkId))),
    [drawn, positions, selection.links],
  );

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
