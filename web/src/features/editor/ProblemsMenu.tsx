import { CircleAlert, CircleCheck, TriangleAlert } from "lucide-react";
import { nodeLabel } from "@/features/canvas/edgeKinds";
import { t } from "@/i18n";
import { type Diagnostic, fromPointer, isError } from "@/model/diagnostics";
import { START, sourcesOf } from "@/model/workflow";
import { Button } from "@/ui/Button";
import { Menu, MenuItem } from "@/ui/Menu";
import { Prose } from "@/ui/Prose";
import { useEditor, useEditorState } from "./context";
import type { Editor } from "./editor";

const LISTED = 50;

/** What to call the place of a problem, and how to go there. */
function locate(editor: Editor, { path, line }: Diagnostic): [string, () => void] {
  const [part, key] = fromPointer(path);
  const { workflow, drawable, positions } = editor.state;
  const edge = workflow.edges[Number(key)];
  const [from] = edge ? sourcesOf(edge) : [];
  const inText: [string, () => void] = [
    t("Line {{line}}", { line }),
    () => editor.store.setState({ view: "yaml", selection: { nodes: [], links: [] } }),
  ];
  if (!drawable) return inText;
  if (part === "nodes" && key) return [key, () => editor.inspect({ nodes: [key] })];
  if (part === "edges" && !key) return [nodeLabel(START), () => editor.inspect({ nodes: [START] })];
  if (part === "edges" && edge && from && positions.has(from)) {
    return [
      `${nodeLabel(from)} → ${nodeLabel(edge.to)}`,
      () => editor.inspect({ links: [{ index: Number(key), from }] }),
    ];
  }
  if (part === "tests") return [t("Tests"), () => editor.show("tests")];
  return part === "state" || part === "context" ? [t("State"), () => editor.show("state")] : inText;
}

export function ProblemsMenu() {
  const editor = useEditor();
  const diagnostics = useEditorState((state) => state.diagnostics);
  if (diagnostics.length === 0) {
    return (
      <span className="flex items-center gap-1.5 px-2 text-muted text-xs">
        <CircleCheck className="size-3.5 text-good" />
        <span className="max-sm:sr-only">{t("No problems")}</span>
      </span>
    );
  }
  const trigger = (
    <Button
      small
      variant="ghost"
      icon={diagnostics.some(isError) ? CircleAlert : TriangleAlert}
      className={diagnostics.some(isError) ? "tint text-bad!" : "tint text-warn!"}
    >
      {t("{{count}} problems", { count: diagnostics.length })}
    </Button>
  );
  return (
    <Menu trigger={trigger}>
      {diagnostics.slice(0, LISTED).map((found) => {
        const [place, go] = locate(editor, found);
        return (
          <MenuItem key={found.path + found.message} onClick={go}>
            {isError(found) ? <CircleAlert className="text-bad" /> : <TriangleAlert className="text-warn" />}
            <span className="wrap-anywhere max-w-72">
              <span className="block font-medium">{place}</span>
              <span className="block text-muted text-xs first-letter:uppercase">
                <Prose text={found.message} />
              </span>
            </span>
          </MenuItem>
        );
      })}
    </Menu>
  );
}
