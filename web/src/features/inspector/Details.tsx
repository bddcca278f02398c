import { CopyPlus, SquareDashedMousePointer, Trash2 } from "lucide-react";
import { duplicateSelection, removeSelection } from "@/features/editor/commands";
import { useEditable, useEditor, useEditorState } from "@/features/editor/context";
import { t } from "@/i18n";
import { linkId } from "@/model/edges";
import { Button } from "@/ui/Button";
import { Empty } from "@/ui/states";
import { EdgeDetails } from "./EdgeDetails";
import { NodeDetails } from "./NodeDetails";
import { WorkflowDetails } from "./WorkflowDetails";

/** The settings of what is selected. */
export function Details() {
  const editor = useEditor();
  const editable = useEditable();
  const { nodes, links } = useEditorState((state) => state.selection);
  const [[node], [link]] = [nodes, links];
  if (node !== undefined && nodes.length === 1) return <NodeDetails key={node} name={node} />;
  if (link && links.length === 1 && nodes.length === 0) return <EdgeDetails key={linkId(link)} link={link} />;
  if (node === undefined && !link) return <WorkflowDetails />;
  const actions = editable && (
    <>
      <Button icon={CopyPlus} onClick={() => duplicateSelection(editor)}>
        {t("Duplicate")}
      </Button>
      <Button icon={Trash2} onClick={() => removeSelection(editor)}>
        {t("Delete")}
      </Button>
    </>
  );
  return (
    <Empty
      icon={SquareDashedMousePointer}
      title={t("{{count}} selected", { count: nodes.length || links.length })}
      action={actions}
    />
  );
}
