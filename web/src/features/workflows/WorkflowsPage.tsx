import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { LayoutTemplate, Plus, SearchX, Workflow } from "lucide-react";
import { useState } from "react";
import type { Schemas } from "@/api/client";
import { workflowsQuery } from "@/api/queries";
import { useUser } from "@/features/auth/session";
import { readDraft } from "@/features/editor/drafts";
import { t } from "@/i18n";
import { matches } from "@/lib/text";
import { nameOf } from "@/ui/Avatar";
import { Badge } from "@/ui/Badge";
import { Button, buttonClass } from "@/ui/Button";
import { useDialog } from "@/ui/Dialog";
import { SearchInput } from "@/ui/inputs";
import { Page } from "@/ui/Page";
import { Empty, Loaded } from "@/ui/states";
import { Time } from "@/ui/Time";
import { CARD_ACTION, Card, Cards } from "./Card";
import { CreateDialog } from "./CreateDialog";
import { ImportButton } from "./ImportButton";
import { TEMPLATES_ID, Templates } from "./Templates";
import { WorkflowMenu } from "./WorkflowMenu";

/** More workflows than this push the templates out of sight. */
const FIT_ON_SCREEN = 6;

export function WorkflowsPage() {
  const creates = useUser().role !== "viewer";
  const workflows = useQuery(workflowsQuery);
  const [query, setQuery] = useState("");
  const [dialog, open] = useDialog();
  const actions = (
    <>
      <SearchInput
        className="w-56 max-sm:w-full"
        label={t("Search workflows")}
        value={query}
        onChange={(event) => setQuery(event.target.value)}
      />
      {creates && query === "" && (workflows.data?.length ?? 0) > FIT_ON_SCREEN && (
        <a href={`#${TEMPLATES_ID}`} className={buttonClass()}>
          <LayoutTemplate />
          {t("Templates")}
        </a>
      )}
      {creates && <ImportButton />}
      {creates && (
        <Button
          variant="primary"
          icon={Plus}
          onClick={() => open((close) => <CreateDialog title={t("New workflow")} onClose={close} />)}
        >
          {t("New workflow")}
        </Button>
      )}
    </>
  );
  return (
    <Page title={t("Workflows")} actions={actions}>
      <Loaded query={workflows}>
        {(all) => {
          const found = all.filter(({ id, name, description }) => matches(query, id, name, description));
          if (all.length === 0) {
            return (
              <Empty icon={Workflow} title={t("No workflows yet")}>
                {creates
                  ? t("Draw one on an empty canvas, or start from a template.")
                  : t("Those that are shared with you will appear here.")}
              </Empty>
            );
          }
          if (found.length === 0) return <Empty icon={SearchX} title={t("Nothing matches your search")} />;
          return (
            <Cards>
              {found.map((workflow) => (
                <WorkflowCard key={workflow.id} workflow={workflow} />
              ))}
            </Cards>
          );
        }}
      </Loaded>
      {creates && workflows.data && query === "" && <Templates />}
      {dialog}
    </Page>
  );
}

function WorkflowCard({ workflow }: { workflow: Schemas["WorkflowSummary"] }) {
  const user = useUser();
  const { id, name, owner, version } = workflow;
  const title = (
    <Link to="/workflows/$workflowId" params={{ workflowId: id }} className={CARD_ACTION}>
      {name ?? id}
    </Link>
  );
  return (
    <Card {...workflow} title={title} menu={<WorkflowMenu workflow={workflow} />}>
      {readDraft(user.id, id) ? <Badge tone="warn">{t("Draft")}</Badge> : <Badge>v{version}</Badge>}
      <span className="grow truncate">{owner && owner.id !== user.id && nameOf(owner)}</span>
      <Time value={workflow.updated_at} />
    </Card>
  );
}
