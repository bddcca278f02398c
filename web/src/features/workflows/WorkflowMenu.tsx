import { useMutation } from "@tanstack/react-query";
import { CopyPlus, Download, FileArchive, Share2, Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { queryClient } from "@/api/cache";
import { checkedFetch, type Schemas } from "@/api/client";
import { workflowQuery } from "@/api/queries";
import { useUser } from "@/features/auth/session";
import { t } from "@/i18n";
import { download } from "@/lib/download";
import { useDialog } from "@/ui/Dialog";
import { MenuItem, MenuSeparator, MoreMenu } from "@/ui/Menu";
import { CreateDialog } from "./CreateDialog";
import { DeleteDialog } from "./DeleteDialog";
import { ShareDialog } from "./ShareDialog";

interface WorkflowMenuProps {
  workflow: Schemas["WorkflowSummary"];
  /** The text to download and duplicate. Default: the saved one. */
  source?: () => string;
  children?: ReactNode;
}

export function WorkflowMenu({ workflow, source, children }: WorkflowMenuProps) {
  const { id, access } = workflow;
  const name = workflow.name ?? id;
  const { role } = useUser();
  const [dialog, open] = useDialog();
  const { mutate: attempt } = useMutation({ mutationFn: (action: () => Promise<void>) => action() });
  const text = async () => source?.() ?? (await queryClient.fetchQuery(workflowQuery(id))).source;

  const duplicate = async () => {
    const copy = { source: await text(), name: t("{{name}} copy", { name }) };
    open((close) => <CreateDialog title={t("Duplicate")} {...copy} onClose={close} />);
  };
  const downloadSource = async () => {
    const content = await text();
    download(`${id}.${content.trimStart().startsWith("{") ? "json" : "yaml"}`, content);
  };
  const downloadProject = async () =>
    download(`${id}.zip`, await (await checkedFetch(`/api/workflows/${id}/export.zip`)).blob());
  return (
    <>
      <MoreMenu label={t("Actions for {{name}}", { name })}>
        {access === "own" && (
          <MenuItem icon={Share2} onClick={() => open((close) => <ShareDialog workflow={workflow} onClose={close} />)}>
            {t("Share")}
          </MenuItem>
        )}
        {role !== "viewer" && (
          <MenuItem icon={CopyPlus} onClick={() => attempt(duplicate)}>
            {t("Duplicate")}
          </MenuItem>
        )}
        <MenuItem icon={Download} onClick={() => attempt(downloadSource)}>
          {t("Download")}
        </MenuItem>
        <MenuItem icon={FileArchive} onClick={() => attempt(downloadProject)}>
          {t("Export to LangGraph")}
        </MenuItem>
        {children}
        {access === "own" && (
          <>
            <MenuSeparator />
            <MenuItem
              danger
              icon={Trash2}
              onClick={() => open((close) => <DeleteDialog id={id} name={name} onClose={close} />)}
            >
              {t("Delete")}
            </MenuItem>
          </>
        )}
      </MoreMenu>
      {dialog}
    </>
  );
}
