import { useMutation } from "@tanstack/react-query";
import { ChevronLeft, ChevronRight, GitBranch, LogIn, type LucideIcon, PencilLine, RotateCcw } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useEditor } from "@/features/editor/context";
import { NamedValues } from "@/features/values/ValueView";
import { t } from "@/i18n";
import { formatDuration, formatNumber } from "@/lib/format";
import { Button, IconButton } from "@/ui/Button";
import { type OpenDialog, useDialog } from "@/ui/Dialog";
import { MenuItem, MoreMenu } from "@/ui/Menu";
import { isPartial } from "./checkpoints";
import { useRun, useRunState } from "./context";
import { ForkDialog } from "./ForkDialog";
import { TaskIcon } from "./TaskIcon";
import type { Step, Visit } from "./trace";

const STEPS_SHOWN = 60;
const TASKS_SHOWN = 20;
const MARKS: Record<string, { Icon: LucideIcon; label: string }> = {
  input: { Icon: LogIn, label: t("Input") },
  edit: { Icon: PencilLine, label: t("State edited") },
  fork: { Icon: GitBranch, label: t("Forked") },
};

export function Timeline() {
  const run = useRun();
  const [steps, hasOlder] = useRunState(({ trace, tree }) => [trace.steps, isPartial(tree)] as const);
  const [dialog, open] = useDialog();
  const [limit, setLimit] = useState(STEPS_SHOWN);
  const earlier = useMutation({
    mutationFn: async () => hasOlder && steps.length <= limit + STEPS_SHOWN && run.loadOlder(),
    onSuccess: () => setLimit(limit + STEPS_SHOWN),
  });
  return (
    <>
      {(hasOlder || steps.length > limit) && (
        <Button small className="justify-self-center" busy={earlier.isPending} onClick={() => earlier.mutate()}>
          {t("Show earlier steps")}
        </Button>
      )}
      <ol aria-label={t("Steps")} className="grid grid-cols-1">
        {steps.slice(-limit).map((step) => (
          <StepRows key={step.from.id} step={step} open={open} />
        ))}
      </ol>
      {dialog}
    </>
  );
}

function StepRows({ step, open }: { step: Step; open: OpenDialog }) {
  const run = useRun();
  const running = useRunState((state) => state.running);
  const [limit, setLimit] = useState(TASKS_SHOWN);
  const { from, visits, branches } = step;
  const mark = MARKS[step.kind];
  const menu = (
    <MoreMenu small label={t("Actions for {{name}}", { name: visits[0]?.name })}>
      <MenuItem icon={RotateCcw} disabled={running} onClick={() => run.fork(from.id)}>
        {t("Run again from here")}
      </MenuItem>
      <MenuItem
        icon={GitBranch}
        disabled={running}
        onClick={() => open((close) => <ForkDialog checkpoint={from} onClose={close} />)}
      >
        {t("Edit the state and fork")}
      </MenuItem>
    </MoreMenu>
  );
  return (
    <>
      {branches && <Branches {...branches} disabled={running} />}
      {mark && (
        <Row
          icon={<mark.Icon className="text-muted" />}
          title={<span className="grow font-medium text-muted">{mark.label}</span>}
        >
          <NamedValues data={step.changes} />
        </Row>
      )}
      {visits.slice(0, limit).map((visit) => (
        <VisitRow key={visit.id} visit={visit} menu={menu} />
      ))}
      {visits.length > limit && (
        <li className="pb-3 pl-6">
          <button type="button" className="link" onClick={() => setLimit(limit * 5)}>
            {t("{{count}} more in this step", { count: visits.length - limit })}
          </button>
        </li>
      )}
    </>
  );
}

function Row({ icon, title, children }: { icon: ReactNode; title: ReactNode; children: ReactNode }) {
  return (
    <li className="group flex gap-2.5">
      <div className="flex flex-col items-center pt-1">
        {icon}
        <span className="mt-1 w-px grow bg-line group-last:hidden" />
      </div>
      <div className="min-w-0 grow pb-3 group-last:pb-0">
        <div className="flex h-6 items-center gap-2">{title}</div>
        {children}
      </div>
    </li>
  );
}

function VisitRow({ visit, menu }: { visit: Visit; menu: ReactNode }) {
  const editor = useEditor();
  const { name, status, result, error, durationMs, tokens } = visit;
  const streamed = useRunState(({ replies }) =>
    status === "running" ? Object.values(replies).findLast(({ node }) => node === name)?.text : undefined,
  );
  const facts = [
    tokens !== undefined && t("{{number}} tokens", { number: formatNumber(tokens) }),
    durationMs !== undefined && status !== "waiting" && formatDuration(durationMs),
  ];
  const title = (
    <>
      <button
        type="button"
        className="truncate font-semibold hover:underline"
        onClick={() => editor.select({ nodes: [name] })}
      >
        {name}
      </button>
      <span className="grow whitespace-nowrap text-right text-muted text-xs tabular-nums">
        {facts.filter(Boolean).join(" · ")}
      </span>
      {menu}
    </>
  );
  return (
    <Row icon={<TaskIcon status={status} />} title={title}>
      {streamed && <p className="wrap-anywhere whitespace-pre-wrap">{streamed}</p>}
      {result && <NamedValues data={result} />}
      {error && result && <p className="wrap-anywhere text-bad text-xs">{error}</p>}
    </Row>
  );
}

function Branches({ ids, index, disabled }: { ids: string[]; index: number; disabled: boolean }) {
  const run = useRun();
  const turn = (icon: LucideIcon, label: string, id?: string) => (
    <IconButton small icon={icon} label={label} disabled={disabled || !id} onClick={() => id && run.showBranch(id)} />
  );
  return (
    <li className="mb-2 flex items-center gap-1 rounded-lg bg-subtle py-0.5 pr-0.5 pl-2 text-muted text-xs">
      <span className="grow">{t("Branch {{number}} of {{total}}", { number: index + 1, total: ids.length })}</span>
      {turn(ChevronLeft, t("Previous branch"), ids[index - 1])}
      {turn(ChevronRight, t("Next branch"), ids[index + 1])}
    </li>
  );
}
