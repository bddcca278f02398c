import {
  Background,
  MiniMap,
  type NodeMouseHandler,
  type OnConnectEnd,
  ReactFlow,
  SelectionMode,
  useReactFlow,
} from "@xyflow/react";
import { type DragEvent, useCallback } from "react";
import { addNode, connectNodes } from "@/features/editor/commands";
import { useEditable, useEditor } from "@/features/editor/context";
import { t } from "@/i18n";
import type { Spot } from "@/model/insert";
import { GRID, NODE } from "@/model/layout";
import type { Point } from "@/model/workflow";
import { CanvasControls, FIT } from "./CanvasControls";
import { EdgeLine } from "./EdgeLine";
import { NodeCard, TerminalCard } from "./NodeCard";
import { DRAGGED_TYPE } from "./Palette";
import { useGraph } from "./useGraph";
import { useKeepInView } from "./useKeepInView";
import "./canvas.css";

const SETTINGS = {
  nodeTypes: { card: NodeCard, terminal: TerminalCard },
  edgeTypes: { line: EdgeLine },
  fitView: true,
  fitViewOptions: FIT,
  minZoom: 0.05,
  maxZoom: 1.75,
  snapToGrid: true,
  snapGrid: [GRID, GRID] as [number, number],
  selectionMode: SelectionMode.Partial,
  multiSelectionKeyCode: ["Shift", "Meta", "Control"],
  deleteKeyCode: null,
  zIndexMode: "manual" as const,
  zoomOnDoubleClick: false,
  connectOnClick: false,
  ariaLabelConfig: {
    "node.a11yDescription.default": t("Press Enter to select it. The arrow keys move it, and Delete removes it."),
    "edge.a11yDescription.default": t("Press Enter to select it, and Delete to remove it."),
    "minimap.ariaLabel": t("Minimap"),
  },
};

/** Beyond this many nodes, those out of sight are left out of the page. */
const MANY_NODES = 60;

/** `onPick` asks which node to add at a spot. */
export function Canvas({ onPick }: { onPick?: (spot: Spot) => void }) {
  const editor = useEditor();
  const editable = useEditable();
  const flow = useReactFlow();
  const graph = useGraph();
  useKeepInView();

  const pointAt = useCallback(
    ({ clientX, clientY }: { clientX: number; clientY: number }): Point => {
      const { x, y } = flow.screenToFlowPosition({ x: clientX, y: clientY }, { snapToGrid: true });
      return [x - NODE.width / 2, y - NODE.height / 2];
    },
    [flow],
  );
  // A connection may end anywhere on a node. On the empty canvas, it asks for a new one.
  const onConnectEnd: OnConnectEnd = useCallback(
    (event, { fromNode, toNode, isValid }) => {
      const pointer = "changedTouches" in event ? event.changedTouches[0] : event;
      if (!fromNode || !pointer) return;
      const under = document.elementFromPoint(pointer.clientX, pointer.clientY);
      const card = under?.closest<HTMLElement>(".react-flow__node")?.dataset.id;
      const to = isValid ? toNode?.id : card === fromNode.id ? undefined : card;
      if (to) connectNodes(editor, fromNode.id, to);
      else if (!card && under?.closest(".react-flow")) onPick?.({ after: fromNode.id, at: pointAt(pointer) });
    },
    [editor, onPick, pointAt],
  );
  const inspect = useCallback(() => editor.show("details"), [editor]);
  const onNodeClick: NodeMouseHandler = useCallback(
    ({ target }, { id }) => ((target as Element).matches(".source.connectable") ? onPick?.({ after: id }) : inspect()),
    [onPick, inspect],
  );
  const onDrop = (event: DragEvent) => {
    const type = event.dataTransfer.getData(DRAGGED_TYPE);
    if (type) addNode(editor, type, { at: pointAt(event) });
  };

  return (
    <ReactFlow
      {...SETTINGS}
      {...graph}
      aria-label={t("Canvas")}
      nodesDraggable={editable}
      nodesConnectable={editable}
      onlyRenderVisibleElements={graph.nodes.length > MANY_NODES}
      onConnectEnd={onConnectEnd}
      onNodeClick={onNodeClick}
      onEdgeClick={inspect}
      onDoubleClick={(event) =>
        (event.target as Element).matches(".react-flow__pane") && onPick?.({ at: pointAt(event) })
      }
      onDragOver={(event) => event.dataTransfer.types.includes(DRAGGED_TYPE) && event.preventDefault()}
      onDrop={onDrop}
    >
      <Background gap={GRID * 3} size={1.2} />
      <MiniMap
        pannable
        zoomable
        width={144}
        height={96}
        nodeBorderRadius={12}
        className="card mb-6 overflow-hidden max-md:hidden"
      />
      <CanvasControls />
    </ReactFlow>
  );
}
