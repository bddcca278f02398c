import { useQuery } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { queryClient, refresh } from "@/api/cache";
import { api, byId, reply } from "@/api/client";
import { useUser } from "@/features/auth/session";
import { dropDraft } from "@/features/editor/drafts";
import { t } from "@/i18n";
import { formatNumber } from "@/lib/format";
import { type Closable, FormDialog } from "@/ui/Dialog";
import { Notice } from "@/ui/Notice";
import { Loaded } from "@/ui/states";

const PARTS = [
  ["versions", t("Versions")],
  ["threads", t("Threads, with their open questions")],
  ["runs", t("Runs")],
  ["tokens", t("Tokens")],
  ["crons", t("Schedules")],
] as const;

export function DeleteDialog({ id, name, onClose }: Closable & { id: string; name: string }) {
  const user = useUser();
  const navigate = useNavigate();
  const usage = useQuery({
    queryKey: ["workflow", id, "usage"],
    queryFn: () => reply(api.GET("/api/workflows/{id}/usage", byId(id))),
    gcTime: 0,
  });
  const remove = async () => {
    await api.DELETE("/api/workflows/{id}", byId(id));
    await navigate({ to: "/workflows" });
    dropDraft(user.id, id);
    await refresh("workflows");
    queryClient.removeQueries({ queryKey: ["workflow", id] });
  };
  return (
    <FormDialog
      danger
      title={t("Delete {{name}}?", { name })}
      description={t("This cannot be undone. These go with it:")}
      submit={t("Delete")}
      disabled={usage.data?.called_by.length !== 0}
      onSubmit={remove}
      onClose={onClose}
    >
      <Loaded query={usage}>
        {(counts) => (
          <>
            <dl className="divide-y rounded-lg border">
              {PARTS.map(([part, label]) => (
                <div key={part} className="flex justify-between gap-4 px-3 py-2">
                  <dt>{label}</dt>
                  <dd className="font-medium tabular-nums">{formatNumber(counts[part])}</dd>
                </div>
              ))}
            </dl>
            {counts.called_by.length > 0 && (
              <Notice tone="warn">
                {t("It cannot be deleted while these workflows call it: {{names}}", {
                  names: counts.called_by.join(", "),
                })}
              </Notice>
            )}
          </>
        )}
      </Loaded>
    </FormDialog>
  );
}
