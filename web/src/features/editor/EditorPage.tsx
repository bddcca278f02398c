import { ReactFlowProvider, useReactFlow } from "@xyflow/react";
import { Keyboard, Plus, Redo2, Undo2 } from "lucide-react";
import { useCallback, useRef, useState } from "react";
import { Canvas } from "@/features/canvas/Canvas";
import { NodePicker, Palette } from "@/features/canvas/Palette";
import { CodeView } from "@/features/export/CodeView";
import { t } from "@/i18n";
import type { Spot } from "@/model/insert";
import { NODE } from "@/model/layout";
import { Button, IconButton } from "@/ui/Button";
import { useDialog } from "@/ui/Dialog";
import { Notice } from "@/ui/Notice";
import { Segments } from "@/ui/Segments";
import { addNode } from "./commands";
import { useEditable, useEditor, useEditorState } from "./context";
import { ProblemsMenu } from "./ProblemsMenu";
import { ShortcutsDialog } from "./ShortcutsDialog";
import { SidePanel } from "./SidePanel";
import { SourceView } from "./SourceView";
import { useShortcuts } from "./shortcuts";

const VIEWS = { canvas: t("Canvas"), yaml: "YAML", code: t("Code") };

export function EditorPage() {
  return (
    <ReactFlowProvider>
      <div className="flex min-h-0 grow max-md:flex-col">
        <Workbench />
        <SidePanel />
      </div>
    </ReactFlowProvider>
  );
}

function Workbench() {
  const editor = useEditor();
  const editable = useEditable();
  const flow = useReactFlow();
  const [view, drawable] = useEditorState((state) => [state.view, state.drawable] as const);
  const [dialog, open] = useDialog();
  const [spot, setSpot] = useState<Spot>();
  const area = useRef<HTMLDivElement>(null);

  const add = (type: string) => {
    const { x = 0, y = 0, width = 0, height = 0 } = area.current?.getBoundingClientRect() ?? {};
    const middle = flow.screenToFlowPosition({ x: x + width / 2, y: y + height / 2 });
    addNode(editor, type, { near: [middle.x - NODE.width / 2, middle.y - NODE.height / 2], ...spot });
  };
  const pick = useCallback((at: Spot = {}) => setSpot(editable ? at : undefined), [editable]);
  const help = () => open((close) => <ShortcutsDialog onClose={close} />);
  useShortcuts({ pick, help });

  return (
    <div className="flex min-h-0 min-w-0 grow flex-col">
      <div className="flex h-11 shrink-0 items-center gap-1 border-b bg-surface px-2">
        <Segments label={t("View")} options={VIEWS} value={view} onChange={(view) => editor.store.setState({ view })} />
        {editable && <IconButton className="xl:hidden" icon={Plus} label={t("Add a node")} onClick={() => pick()} />}
        {!editor.readOnly && <UndoRedo />}
        <div className="grow" />
        <ProblemsMenu />
        <IconButton className="max-md:hidden" icon={Keyboard} label={t("Keyboard shortcuts")} onClick={help} />
      </div>
      <div className="flex min-h-0 grow">
        {editable && view === "canvas" && <Palette onAdd={add} />}
        <div ref={area} className="relative min-w-0 grow">
          {view === "canvas" && <Canvas onPick={pick} />}
          {view === "yaml" && <SourceView />}
          {view === "code" && <CodeView />}
          {view === "canvas" && !drawable && (
            <div className="absolute inset-x-3 top-3 rounded-lg bg-surface">
              <Notice
                tone="bad"
                action={
                  <Button small onClick={() => editor.store.setState({ view: "yaml" })}>
                    {t("Open the YAML")}
                  </Button>
                }
              >
                {t("The YAML has an error, so this is the last graph that could be drawn.")}
              </Notice>
            </div>
          )}
        </div>
      </div>
      {spot && <NodePicker onAdd={add} onClose={() => setSpot(undefined)} />}
      {dialog}
    </div>
  );
}

function UndoRedo() {
  const editor = useEditor();
  const [canUndo, canRedo] = useEditorState(({ past, future }) => [past.length > 0, future.length > 0]);
  return (
    <>
      <IconButton icon={Undo2} label={t("Undo")} disabled={!canUndo} onClick={() => editor.undo()} />
      <IconButton
        className="max-sm:hidden"
        icon={Redo2}
        label={t("Redo")}
        disabled={!canRedo}
        onClick={() => editor.redo()}
      />
    </>
  );
}
