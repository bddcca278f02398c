import { FlaskConical, MessagesSquare, Plus } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { useEditable } from "@/features/editor/context";
import { SaveTestDialog } from "@/features/tests/SaveTestDialog";
import { NamedValues } from "@/features/values/ValueView";
import { t } from "@/i18n";
import { Button, IconButton } from "@/ui/Button";
import { useDialog } from "@/ui/Dialog";
import { Segments } from "@/ui/Segments";
import { Empty } from "@/ui/states";
import { Chat } from "./Chat";
import { useRun, useRunState } from "./context";
import { Outcome } from "./Outcome";
import { StartForm, useChatField } from "./StartForm";
import { Timeline } from "./Timeline";
import { startsAtInput } from "./trace";

const VIEWS = { steps: t("Steps"), state: t("Values") };
const NEAR_END_PX = 80;

/** `past` is for a run from the history, which takes no new input. */
export function RunPanel({ past }: { past?: boolean }) {
  const run = useRun();
  const chat = useChatField();
  const editable = useEditable();
  const [dialog, open] = useDialog();
  const [started, finished] = useRunState((s) => [
    Boolean(s.threadId || s.running || s.error),
    !s.running && s.trace.head?.tasks.length === 0 && startsAtInput(s.trace.turn),
  ]);
  const [chosen, setView] = useState<string>();
  const view = chosen ?? (chat && !past ? "chat" : "steps");
  return (
    <>
      {started && (
        <div className="flex shrink-0 items-center gap-1 border-b p-2">
          <Segments<string>
            label={t("View")}
            options={chat ? { chat: t("Chat"), ...VIEWS } : VIEWS}
            value={view}
            onChange={setView}
          />
          <div className="grow" />
          {editable && (
            <IconButton
              icon={FlaskConical}
              label={t("Save as a test")}
              disabled={!finished}
              onClick={() => open((close) => <SaveTestDialog onClose={close} />)}
            />
          )}
          {!past && (
            <Button small variant="ghost" icon={Plus} onClick={() => run.reset()}>
              {t("New thread")}
            </Button>
          )}
        </div>
      )}
      {started && <Thread view={view} chat={chat} />}
      {!started && chat && (
        <Empty icon={MessagesSquare} title={t("Try it out")}>
          {t("Send a message. Your draft runs as it is, without being saved.")}
        </Empty>
      )}
      {!past && <StartForm />}
      {dialog}
    </>
  );
}

function Thread({ view, chat }: { view: string; chat?: string }) {
  const values = useRunState(({ trace }) => trace.head?.values ?? {});
  const content = useRef<HTMLDivElement>(null);
  const following = useRef(true);
  // It keeps to the end as the content grows, unless the reader has scrolled away.
  useEffect(() => {
    const scroller = content.current?.parentElement as HTMLElement;
    const observer = new ResizeObserver(() => following.current && scroller.scrollTo({ top: scroller.scrollHeight }));
    observer.observe(content.current as HTMLElement);
    return () => observer.disconnect();
  }, []);
  return (
    <section
      aria-label={t("Thread")}
      // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
      tabIndex={0}
      className="relative min-h-0 grow overflow-y-auto -outline-offset-2"
      onScroll={({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) => {
        following.current = scrollHeight - scrollTop - clientHeight < NEAR_END_PX;
      }}
    >
      <div ref={content} className="grid grid-cols-1 gap-4 p-4">
        {view === "chat" && chat && <Chat field={chat} />}
        {view === "steps" && <Timeline />}
        {view === "state" && <NamedValues data={values} />}
        <Outcome quiet={view !== "steps"} />
      </div>
    </section>
  );
}
