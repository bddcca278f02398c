import type { Cron } from "@langchain/langgraph-sdk";
import { useMutation, useQuery } from "@tanstack/react-query";
import { CalendarClock, Pause, Pencil, Play, Plus, Trash2 } from "lucide-react";
import { langgraph } from "@/api/langgraph";
import { useEditor } from "@/features/editor/context";
import { t } from "@/i18n";
import { Badge } from "@/ui/Badge";
import { Button } from "@/ui/Button";
import { FormDialog, useDialog } from "@/ui/Dialog";
import { MenuItem, MoreMenu } from "@/ui/Menu";
import { Column, Section } from "@/ui/Page";
import { Empty, Loaded } from "@/ui/states";
import { Table, type TableColumn } from "@/ui/Table";
import { Time } from "@/ui/Time";
import { describeSchedule } from "./describe";
import { ScheduleDialog } from "./ScheduleDialog";

const nameOf = ({ schedule }: Cron) => describeSchedule(schedule) ?? schedule;

const COLUMNS: TableColumn<Cron>[] = [
  { title: t("Schedule"), cell: (cron) => <span className="font-medium">{nameOf(cron)}</span> },
  {
    title: t("Cron expression"),
    cell: ({ schedule }) => <code className="text-muted text-xs">{schedule}</code>,
    minor: true,
  },
  { title: t("Time zone"), cell: ({ timezone }) => timezone ?? "UTC", minor: true },
  {
    title: t("Next run"),
    cell: ({ enabled, next_run_date: next }) =>
      enabled && next ? <Time value={next} /> : <Badge>{t("Paused")}</Badge>,
  },
];

export function SchedulesPage() {
  const { id, readOnly } = useEditor();
  const [dialog, open] = useDialog();
  const crons = useQuery({
    queryKey: ["workflow", id, "crons"],
    queryFn: async () => (await langgraph()).crons.search({ assistantId: id, limit: 1000 }),
    refetchInterval: 30_000,
  });
  const toggling = useMutation({
    mutationFn: async ({ cron_id, enabled }: Cron) => (await langgraph()).crons.update(cron_id, { enabled: !enabled }),
    onSuccess: () => crons.refetch(),
  });
  const edit = (cron?: Cron) => open((close) => <ScheduleDialog cron={cron} onClose={close} />);
  const remove = async (cron: Cron) => {
    await (await langgraph()).crons.delete(cron.cron_id);
    await crons.refetch();
  };
  const askToRemove = (cron: Cron) =>
    open((close) => (
      <FormDialog
        danger
        title={t("Delete this schedule?")}
        description={nameOf(cron)}
        submit={t("Delete")}
        onSubmit={() => remove(cron)}
        onClose={close}
      />
    ));
  const actions = (cron: Cron) => (
    <MoreMenu label={t("Actions for {{name}}", { name: nameOf(cron) })}>
      <MenuItem icon={Pencil} onClick={() => edit(cron)}>
        {t("Edit")}
      </MenuItem>
      <MenuItem icon={cron.enabled ? Pause : Play} onClick={() => toggling.mutate(cron)}>
        {cron.enabled ? t("Pause") : t("Resume")}
      </MenuItem>
      <MenuItem danger icon={Trash2} onClick={() => askToRemove(cron)}>
        {t("Delete")}
      </MenuItem>
    </MoreMenu>
  );
  const add = !readOnly && (
    <Button icon={Plus} onClick={() => edit()}>
      {t("New schedule")}
    </Button>
  );
  return (
    <Column>
      <Section
        title={t("Schedules")}
        description={t("Run the latest saved version at set times. The runs appear in the history.")}
        actions={add}
      >
        <Loaded query={crons}>
          {(rows) => (
            <Table
              rows={rows}
              rowKey={(cron) => cron.cron_id}
              columns={COLUMNS}
              actions={readOnly ? undefined : actions}
              empty={<Empty icon={CalendarClock} title={t("No schedules yet")} />}
            />
          )}
        </Loaded>
      </Section>
      {dialog}
    </Column>
  );
}
