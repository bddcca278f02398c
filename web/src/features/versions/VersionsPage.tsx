import { useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { History } from "lucide-react";
import { useState } from "react";
import { api, items, type Schemas } from "@/api/client";
import { versionQuery } from "@/api/queries";
import { Code } from "@/code/Code";
import { useEditor, useEditorState } from "@/features/editor/context";
import { isDirty } from "@/features/editor/editor";
import { saveVersion } from "@/features/workflow/saving";
import { t } from "@/i18n";
import { nameOf } from "@/ui/Avatar";
import { Badge } from "@/ui/Badge";
import { Button } from "@/ui/Button";
import { FormDialog, useDialog } from "@/ui/Dialog";
import { Segments } from "@/ui/Segments";
import { Loaded, LoadMore } from "@/ui/states";
import { Time } from "@/ui/Time";

const PAGE = 50;
const ITEM = "grid grid-cols-1 gap-0.5 rounded-lg px-3 py-2 text-left hover:bg-subtle aria-[current=true]:bg-accent/10";
const COMPARISONS = { previous: t("Its changes"), latest: t("Against the latest"), whole: t("Whole text") };

export function VersionsPage() {
  const { id } = useEditor();
  const dirty = useEditorState(isDirty);
  const [chosen, setChosen] = useState<number>();
  const versions = useInfiniteQuery({
    queryKey: ["workflow", id, "versions"],
    queryFn: ({ pageParam: before }) =>
      items(api.GET("/api/workflows/{id}/versions", { params: { path: { id }, query: { before, limit: PAGE } } })),
    initialPageParam: undefined as number | undefined,
    getNextPageParam: (page) => page[PAGE - 1]?.version,
    select: ({ pages }) => pages.flat(),
  });
  return (
    <Loaded query={versions}>
      {(all) => {
        const latest = all[0]?.version ?? 0;
        const shown = chosen ?? (dirty ? undefined : latest);
        return (
          <div className="flex min-h-0 grow bg-surface max-md:flex-col">
            <nav
              aria-label={t("Versions")}
              className="grid shrink-0 content-start gap-0.5 overflow-y-auto p-2 max-md:max-h-44 max-md:border-b md:w-72 md:border-r"
            >
              {dirty && (
                <button
                  type="button"
                  className={ITEM}
                  aria-current={shown === undefined}
                  onClick={() => setChosen(undefined)}
                >
                  <span className="font-medium">{t("Your draft")}</span>
                  <span className="text-muted text-xs">{t("Not saved yet")}</span>
                </button>
              )}
              {all.map((entry) => (
                <button
                  key={entry.version}
                  type="button"
                  className={ITEM}
                  aria-current={entry.version === shown}
                  onClick={() => setChosen(entry.version)}
                >
                  <Summary entry={entry} latest={entry.version === latest} />
                </button>
              ))}
              <LoadMore query={versions} />
            </nav>
            <div className="flex min-h-0 min-w-0 grow flex-col">
              {shown === undefined ? (
                <DraftChanges />
              ) : (
                <Changes
                  version={shown}
                  latest={latest}
                  previous={all.find(({ version }) => version < shown)?.version}
                  onRestored={() => setChosen(undefined)}
                />
              )}
            </div>
          </div>
        );
      }}
    </Loaded>
  );
}

function Summary({ entry, latest }: { entry: Schemas["VersionSummary"]; latest: boolean }) {
  return (
    <>
      <span className="flex items-center gap-2 font-medium">
        {t("Version {{version}}", { version: entry.version })}
        {latest && <Badge tone="good">{t("Live")}</Badge>}
      </span>
      {entry.note && <span className="truncate text-xs">{entry.note}</span>}
      <span className="truncate text-muted text-xs">
        <Time value={entry.created_at} />
        {entry.author && ` · ${nameOf(entry.author)}`}
      </span>
    </>
  );
}

function DraftChanges() {
  const [source, saved] = useEditorState((state) => [state.source, state.saved.source] as const);
  return <Code numbered className="grow" language="yaml" label={t("Changes")} value={source} original={saved} />;
}

function Changes({
  version,
  previous,
  latest,
  onRestored,
}: {
  version: number;
  previous?: number;
  latest: number;
  onRestored: () => void;
}) {
  const editor = useEditor();
  const [dialog, open] = useDialog();
  const [comparison, setComparison] = useState<keyof typeof COMPARISONS>("previous");
  const shown = useQuery(versionQuery(editor.id, version));
  const against = { previous: previous ?? version, latest, whole: version }[comparison];
  const other = useQuery(versionQuery(editor.id, against));
  const restore = async () => {
    await saveVersion(editor, shown.data?.source ?? "", latest, t("Restored version {{version}}", { version }));
    onRestored();
  };
  const ask = () =>
    open((close) => (
      <FormDialog
        title={t("Restore version {{version}}?", { version })}
        description={
          isDirty(editor.state)
            ? t("It is saved as a new version, and replaces your unsaved draft.")
            : t("It is saved as a new version, which new runs then use.")
        }
        submit={t("Restore")}
        onSubmit={restore}
        onClose={close}
      />
    ));
  return (
    <>
      <div className="flex flex-wrap items-center justify-between gap-2 border-b p-2">
        <Segments label={t("View")} options={COMPARISONS} value={comparison} onChange={setComparison} />
        {!editor.readOnly && version !== latest && (
          <Button icon={History} disabled={!shown.data} onClick={ask}>
            {t("Restore this version")}
          </Button>
        )}
      </div>
      <Loaded query={shown}>
        {({ source }) => (
          <Loaded query={other}>
            {(base) => (
              <Code
                key={version}
                numbered
                className="grow"
                language="yaml"
                label={t("Changes")}
                value={source}
                original={base.source === source ? undefined : base.source}
              />
            )}
          </Loaded>
        )}
      </Loaded>
      {dialog}
    </>
  );
}
