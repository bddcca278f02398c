import { useQuery } from "@tanstack/react-query";
import { Link, useParams } from "@tanstack/react-router";
import { ReactFlowProvider } from "@xyflow/react";
import { ArrowLeft } from "lucide-react";
import { useEffect, useState } from "react";
import { queryClient } from "@/api/cache";
import { api, reply, type Schemas } from "@/api/client";
import { versionQuery } from "@/api/queries";
import { Canvas } from "@/features/canvas/Canvas";
import { EditorContext } from "@/features/editor/context";
import type { Saved } from "@/features/editor/drafts";
import { Editor } from "@/features/editor/editor";
import { SidePanel } from "@/features/editor/SidePanel";
import { RunContext } from "@/features/run/context";
import { RunSession } from "@/features/run/session";
import { t } from "@/i18n";
import { formatTime } from "@/lib/format";
import { buttonClass } from "@/ui/Button";
import { Loaded } from "@/ui/states";
import { Caller, RunStatus, RunVersion } from "./labels";

const REFRESH_MS = 2000;

/** One run, on the canvas of the version that it ran. */
export function RunPage() {
  const { workflowId: id, runId } = useParams({ from: "/shell/workflows/$workflowId/runs/$runId" });
  const opened = useQuery({
    queryKey: ["workflow", id, "run", runId],
    queryFn: async () => {
      const run = await reply(
        api.GET("/api/workflows/{id}/runs/{run_id}", { params: { path: { id, run_id: runId } } }),
      );
      return { run, saved: await queryClient.fetchQuery(versionQuery(id, run.version)) };
    },
    refetchInterval: ({ state }) => ["pending", "running"].includes(state.data?.run.status ?? "") && REFRESH_MS,
  });
  return <Loaded query={opened}>{(data) => <PastRun key={runId} id={id} {...data} />}</Loaded>;
}

function PastRun({ id, run, saved }: { id: string; run: Schemas["RunSummary"]; saved: Saved }) {
  const [editor] = useState(() => new Editor(id, true, { saved, source: saved.source }));
  const [session] = useState(() => new RunSession(id));
  useEffect(() => {
    editor.show("run");
    void session.open(run.thread_id, run.run_id, run.error ?? undefined);
    return () => session.reset();
  }, [editor, session, run.thread_id, run.run_id, run.error]);
  return (
    <EditorContext value={editor}>
      <RunContext value={session}>
        <div className="flex min-h-0 grow max-md:flex-col">
          <div className="flex min-h-0 min-w-0 grow flex-col">
            <div className="flex h-11 shrink-0 items-center gap-2 border-b bg-surface pr-3 pl-1">
              <Link
                to="/workflows/$workflowId/runs"
                params={{ workflowId: id }}
                aria-label={t("All runs")}
                className={buttonClass({ variant: "ghost" })}
              >
                <ArrowLeft />
              </Link>
              <span className="truncate font-medium">{formatTime(run.created_at)}</span>
              <RunStatus {...run} />
              <RunVersion {...run} />
              <span className="ml-auto text-muted max-lg:hidden">
                <Caller {...run} />
              </span>
            </div>
            <div className="relative min-h-0 grow">
              <ReactFlowProvider>
                <Canvas />
              </ReactFlowProvider>
            </div>
          </div>
          <SidePanel past />
        </div>
      </RunContext>
    </EditorContext>
  );
}
