import { mapValues, xor } from "es-toolkit";
import { ArrowRight, Trash2 } from "lucide-react";
import { EDGE_KINDS, nodeLabel } from "@/features/canvas/edgeKinds";
import { removeSelection } from "@/features/editor/commands";
import { useEditable, useEditor, useEditorState } from "@/features/editor/context";
import { Problems } from "@/features/forms/Problems";
import { Setting } from "@/features/forms/Setting";
import { ExpressionControl } from "@/features/forms/scalars";
import { t } from "@/i18n";
import { type EdgeKind, kindOf, type Link, setKind } from "@/model/edges";
import { END, sourcesOf } from "@/model/workflow";
import { IconButton } from "@/ui/Button";
import { Checkbox, Field, Select } from "@/ui/inputs";
import { Settings } from "./Settings";

const KINDS = mapValues(EDGE_KINDS, ({ label }) => label);
const EXPRESSIONS = { when: t("Condition"), each: t("List") };

export function EdgeDetails({ link }: { link: Link }) {
  const editor = useEditor();
  const editable = useEditable();
  const { edges, nodes } = useEditorState((state) => state.workflow);
  const edge = edges[link.index];
  if (!edge) return null;
  const kind = kindOf(edge);
  const path = ["edges", link.index];
  const sources = sourcesOf(edge);
  const changeKind = (to: EdgeKind) => {
    const changed = editor.edit((workflow) => setKind(workflow, link, to));
    if (changed) editor.select({ links: [changed] });
  };
  const targets = Object.fromEntries([...Object.keys(nodes), END].map((name) => [name, nodeLabel(name)]));
  return (
    <Settings>
      <header className="-mx-4 flex items-center gap-2 border-b px-4 pb-3 font-semibold text-base">
        <span className="truncate">{sources.map(nodeLabel).join(", ")}</span>
        <ArrowRight className="text-muted" />
        <span className="grow truncate">{nodeLabel(edge.to)}</span>
        {editable && <IconButton icon={Trash2} label={t("Delete edge")} onClick={() => removeSelection(editor)} />}
      </header>
      <Problems exact path={path} />
      <Field label={t("Follow this edge")} hint={EDGE_KINDS[kind].hint}>
        <Select options={KINDS} value={kind} onChange={changeKind} />
      </Field>
      {(kind === "when" || kind === "each") && (
        <Setting label={EXPRESSIONS[kind]} hint={t("A Jinja expression, without braces.")} path={[...path, kind]}>
          <ExpressionControl
            label={EXPRESSIONS[kind]}
            path={[...path, kind]}
            schema={{}}
            value={edge[kind]}
            onChange={(text) => editor.set([...path, kind], text)}
          />
        </Setting>
      )}
      {kind === "join" && (
        <Setting label={t("Wait for")} path={[...path, "from"]}>
          {Object.keys(nodes).map((name) => (
            <Checkbox
              key={name}
              label={name}
              checked={sources.includes(name)}
              disabled={name === link.from}
              onChange={() => editor.set([...path, "from"], xor(sources, [name]))}
            />
          ))}
        </Setting>
      )}
      <Setting label={t("Go to")} path={[...path, "to"]}>
        <Select
          aria-label={t("Go to")}
          options={targets}
          value={edge.to}
          onChange={(to) => editor.set([...path, "to"], to)}
        />
      </Setting>
    </Settings>
  );
}
