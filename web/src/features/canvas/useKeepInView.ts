import { useReactFlow, useViewportStore } from "@xyflow/react";
import { clamp } from "es-toolkit";
import { useEffect, useRef } from "react";
import { useEditor, useEditorState } from "@/features/editor/context";
import { sizeOf } from "@/model/layout";

import { FIT } from "./CanvasControls";

const MARGIN = 72;

/** Pans to a node that gets selected out of sight, as a new one may be, and refits when a phone's panel takes room. */
export function useKeepInView() {
  const editor = useEditor();
  const flow = useReactFlow();
  const width = useViewportStore((viewport) => viewport.width);
  const height = useViewportStore((viewport) => viewport.height);
  const name = useEditorState(({ selection: { nodes } }) => (nodes.length === 1 ? nodes[0] : undefined));
  const fittedHeight = useRef(0);
  useEffect(() => {
    const resized = fittedHeight.current > 0 && Math.abs(height - fittedHeight.current) > 2 * MARGIN;
    fittedHeight.current = height;
    if (resized) return void flow.fitView({ ...FIT, nodes: name ? [{ id: name }] : undefined });
    const point = name && editor.state.positions.get(name);
    if (!point || width === 0) return;
    const { x, y, zoom } = flow.getViewport();
    const size = sizeOf(name);
    const shift = (start: number, length: number, room: number) => {
      const middle = start + length / 2;
      return middle > 0 && middle < room ? 0 : clamp(start, MARGIN, room - length - MARGIN) - start;
    };
    const dx = shift(point[0] * zoom + x, size.width * zoom, width);
    const dy = shift(point[1] * zoom + y, size.height * zoom, height);
    if (dx || dy) void flow.setViewport({ x: x + dx, y: y + dy, zoom }, { duration: 200 });
  }, [editor, flow, name, width, height]);
}
