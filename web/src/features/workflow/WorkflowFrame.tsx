import { useQuery } from "@tanstack/react-query";
import { Outlet, useParams } from "@tanstack/react-router";
import { useState } from "react";
import type { Schemas } from "@/api/client";
import { workflowQuery } from "@/api/queries";
import { useUser } from "@/features/auth/session";
import { EditorContext } from "@/features/editor/context";
import { readDraft } from "@/features/editor/drafts";
import { Editor } from "@/features/editor/editor";
import { RunContext } from "@/features/run/context";
import { RunSession } from "@/features/run/session";
import { Loaded } from "@/ui/states";
import { useFollowSaved, useKeepDraft, useKeepThread, useValidation } from "./syncing";
import { WorkflowHeader } from "./WorkflowHeader";

/** What a workflow's pages share: its header, its draft and the thread that is being tried. */
export function WorkflowFrame() {
  const { workflowId } = useParams({ from: "/shell/workflows/$workflowId" });
  return (
    <Loaded query={useQuery(workflowQuery(workflowId))}>
      {(detail) => <Opened key={`${detail.id} ${detail.access}`} detail={detail} />}
    </Loaded>
  );
}

function Opened({ detail }: { detail: Schemas["WorkflowDetail"] }) {
  const { id, version, source, access } = detail;
  const user = useUser();
  const [editor] = useState(() => {
    const draft = access === "view" ? undefined : readDraft(user.id, id);
    // A draft of a deleted workflow with the same id must not pass for a draft of this one.
    if (draft?.saved.version === version && draft.saved.source !== source) draft.saved.version = 0;
    return new Editor(id, access === "view", draft ?? { saved: { version, source }, source });
  });
  const [run] = useState(() => new RunSession(id));
  useKeepDraft(editor);
  useFollowSaved(editor, detail);
  useValidation(editor);
  useKeepThread(run);
  return (
    <EditorContext value={editor}>
      <RunContext value={run}>
        <WorkflowHeader detail={detail} />
        <Outlet />
      </RunContext>
    </EditorContext>
  );
}
