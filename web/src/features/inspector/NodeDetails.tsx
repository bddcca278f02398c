import clsx from "clsx";
import { ArrowRight, CircleDot, CopyPlus, Trash2 } from "lucide-react";
import { EDGE_KINDS, nodeLabel } from "@/features/canvas/edgeKinds";
import { NodeIcon, nodeType } from "@/features/canvas/nodeTypes";
import { describeType } from "@/features/canvas/Palette";
import { connectNodes, duplicateSelection, removeSelection } from "@/features/editor/commands";
import { useEditable, useEditor, useEditorState } from "@/features/editor/context";
import { AddButton } from "@/features/forms/collections";
import { NameInput } from "@/features/forms/NameInput";
import { NodeForm } from "@/features/forms/NodeForm";
import { Problems } from "@/features/forms/Problems";
import { useRun, useRunState } from "@/features/run/context";
import { t } from "@/i18n";
import { kindOf, linkId } from "@/model/edges";
import { renameNode } from "@/model/nodes";
import { END, type Node, START, sourcesOf, textOf } from "@/model/workflow";
import { IconButton } from "@/ui/Button";
import { Menu, MenuItem, MoreMenu } from "@/ui/Menu";
import { Part, Settings } from "./Settings";

const TERMINALS: Record<string, string> = {
  [START]: t("Every run begins here."),
  [END]: t("A branch ends here, or wherever no edge fires."),
};

export function NodeDetails({ name }: { name: string }) {
  const editor = useEditor();
  const node = useEditorState(({ workflow }) => workflow.nodes[name]);
  const path = ["nodes", name];
  return (
    <div className="grid grid-cols-1 gap-4">
      {node ? (
        <>
          <NodeHeader name={name} node={node} />
          <Settings>
            <Problems exact path={path} />
            <NodeForm path={path} value={node} onChange={(next) => editor.set(path, next)} />
          </Settings>
        </>
      ) : (
        <Part title={nodeLabel(name)} hint={TERMINALS[name]}>
          <Problems exact path={["edges"]} />
        </Part>
      )}
      {name !== END && <NextSteps name={name} />}
    </div>
  );
}

function NodeHeader({ name, node }: { name: string; node: Node }) {
  const editor = useEditor();
  const run = useRun();
  const editable = useEditable();
  const names = useEditorState(({ workflow }) => Object.keys(workflow.nodes));
  const breaks = useRunState(({ breakpoints }) => breakpoints.includes(name));
  const rename = (to: string) => {
    editor.edit((workflow) => renameNode(workflow, name, to));
    editor.select({ nodes: [to] });
    if (breaks) run.toggleBreakpoint(to);
  };
  return (
    <header className="-mx-4 border-b px-4 pb-3">
      <div className="flex items-start gap-1">
        <NodeIcon type={node.type} />
        <fieldset disabled={!editable} className="flex min-w-0 grow">
          <NameInput
            label={t("Node name")}
            className="border-transparent bg-transparent px-1.5 font-semibold text-base hover:border-line-strong focus:border-accent"
            name={name}
            taken={names}
            onRename={rename}
          />
        </fieldset>
        <IconButton
          icon={CircleDot}
          label={t("Pause before this node")}
          aria-pressed={breaks}
          onClick={() => run.toggleBreakpoint(name)}
        />
        {editable && (
          <MoreMenu label={t("Actions for {{name}}", { name })}>
            <MenuItem icon={CopyPlus} onClick={() => duplicateSelection(editor)}>
              {t("Duplicate")}
            </MenuItem>
            <MenuItem danger icon={Trash2} onClick={() => removeSelection(editor)}>
              {t("Delete")}
            </MenuItem>
          </MoreMenu>
        )}
      </div>
      <p className="mt-2 text-muted text-xs">
        <span className="font-medium text-ink">{nodeType(node.type).label}</span> · {describeType(textOf(node.type))}
      </p>
    </header>
  );
}

/** The node's edges, which is also how to connect nodes without a pointer. */
function NextSteps({ name }: { name: string }) {
  const editor = useEditor();
  const editable = useEditable();
  const { edges, nodes } = useEditorState((state) => state.workflow);
  return (
    <Part title={t("Next")}>
      {edges.map((edge, index) => {
        const { word, color } = EDGE_KINDS[kindOf(edge)];
        const link = { index, from: name };
        return (
          sourcesOf(edge).includes(name) && (
            <button
              key={linkId(link)}
              type="button"
              className="flex h-8 items-center gap-2 rounded-lg border px-2 hover:bg-subtle"
              onClick={() => editor.inspect({ links: [link] })}
            >
              <ArrowRight className="size-3.5 text-muted" />
              <span className="max-w-1/2 shrink-0 truncate font-medium">{nodeLabel(edge.to)}</span>
              <span className={clsx("shrink-0 font-medium text-xs", color)}>{word}</span>
              <code className="truncate text-muted text-xs">{textOf(edge.when ?? edge.each)}</code>
            </button>
          )
        );
      })}
      {editable && (
        <Menu trigger={<AddButton>{t("Connect to")}</AddButton>}>
          {[...Object.keys(nodes), END].map((to) => (
            <MenuItem key={to} onClick={() => connectNodes(editor, name, to)}>
              {nodeLabel(to)}
            </MenuItem>
          ))}
        </Menu>
      )}
    </Part>
  );
}
