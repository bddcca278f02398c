import { Link, useNavigate } from "@tanstack/react-router";
import { ChevronLeft, Eye, Play, Undo2 } from "lucide-react";
import type { Schemas } from "@/api/client";
import { useEditor, useEditorState } from "@/features/editor/context";
import { isDirty } from "@/features/editor/editor";
import { focusStartForm } from "@/features/run/StartForm";
import { WorkflowMenu } from "@/features/workflows/WorkflowMenu";
import { t } from "@/i18n";
import { textOf } from "@/model/workflow";
import { Badge } from "@/ui/Badge";
import { Button } from "@/ui/Button";
import { FormDialog, useDialog } from "@/ui/Dialog";
import { MenuItem } from "@/ui/Menu";
import { Title } from "@/ui/Page";
import { TAB } from "@/ui/tabs";
import { SaveButton } from "./SaveButton";

const PAGES = [
  { to: "/workflows/$workflowId", label: t("Editor"), activeOptions: { exact: true } },
  { to: "/workflows/$workflowId/runs", label: t("History") },
  { to: "/workflows/$workflowId/versions", label: t("Versions") },
  { to: "/workflows/$workflowId/connect", label: t("API") },
  { to: "/workflows/$workflowId/schedules", label: t("Schedules") },
] as const;

export function WorkflowHeader({ detail }: { detail: Schemas["WorkflowDetail"] }) {
  const editor = useEditor();
  const navigate = useNavigate();
  const [dialog, open] = useDialog();
  const [name, dirty] = useEditorState((state) => [textOf(state.workflow.name) || detail.id, isDirty(state)] as const);
  const params = { workflowId: detail.id };
  const showRun = () => {
    editor.show("run");
    void navigate({ to: "/workflows/$workflowId", params }).then(focusStartForm);
  };
  const discard = () =>
    open((close) => (
      <FormDialog
        danger
        title={t("Discard your draft?")}
        description={t("The editor goes back to version {{version}}.", { version: detail.version })}
        submit={t("Discard")}
        onSubmit={() => editor.rebase(detail, detail.source)}
        onClose={close}
      />
    ));
  return (
    <header className="grid shrink-0 grid-cols-[minmax(0,1fr)_auto] items-center gap-x-3 border-b bg-surface px-2 lg:grid-cols-[minmax(0,1fr)_auto_minmax(max-content,1fr)]">
      <Title>{name}</Title>
      <div className="flex h-13 items-center gap-2 md:pl-2">
        <Link
          to="/workflows"
          aria-label={t("Workflows")}
          activeOptions={{ exact: true }}
          className="-mr-1 rounded-lg p-1.5 text-muted md:hidden"
        >
          <ChevronLeft />
        </Link>
        <h1 className="truncate font-semibold text-base">{name}</h1>
        {dirty ? <Badge tone="warn">{t("Draft")}</Badge> : <Badge>v{detail.version}</Badge>}
        {editor.readOnly && (
          <Badge>
            <Eye />
            {t("View only")}
          </Badge>
        )}
      </div>
      <nav aria-label={t("Workflow")} className="flex h-13 max-lg:order-last max-lg:col-span-2 max-lg:h-9">
        {PAGES.map(({ label, ...link }) => (
          <Link key={link.to} {...link} params={params} className={TAB}>
            {label}
          </Link>
        ))}
      </nav>
      <div className="flex items-center justify-end gap-2">
        <Button icon={Play} className="max-md:hidden" onClick={showRun}>
          {t("Run")}
        </Button>
        {!editor.readOnly && <SaveButton />}
        <WorkflowMenu workflow={detail} source={() => editor.state.source}>
          {dirty && (
            <MenuItem icon={Undo2} onClick={discard}>
              {t("Discard draft")}
            </MenuItem>
          )}
        </WorkflowMenu>
      </div>
      {dialog}
    </header>
  );
}
