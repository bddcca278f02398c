import { Panel, useReactFlow } from "@xyflow/react";
import { Maximize, Network, ZoomIn, ZoomOut } from "lucide-react";
import { memo } from "react";
import { arrangeNodes } from "@/features/editor/commands";
import { useEditable, useEditor } from "@/features/editor/context";
import { t } from "@/i18n";
import { IconButton } from "@/ui/Button";

export const FIT = { padding: "32px", maxZoom: 1 } as const;

export const CanvasControls = memo(function CanvasControls() {
  const editor = useEditor();
  const flow = useReactFlow();
  const fit = () => flow.fitView({ ...FIT, duration: 200 });
  const arrange = () => {
    arrangeNodes(editor);
    requestAnimationFrame(fit);
  };
  return (
    <Panel position="bottom-left" className="card mb-6 flex p-0.5">
      <IconButton icon={ZoomOut} label={t("Zoom out")} onClick={() => flow.zoomOut({ duration: 120 })} />
      <IconButton icon={ZoomIn} label={t("Zoom in")} onClick={() => flow.zoomIn({ duration: 120 })} />
      <IconButton icon={Maximize} label={t("Fit to the screen")} onClick={fit} />
      {useEditable() && <IconButton icon={Network} label={t("Tidy up")} onClick={arrange} />}
    </Panel>
  );
});
