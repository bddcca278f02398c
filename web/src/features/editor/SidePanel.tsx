import { Tabs } from "@base-ui/react/tabs";
import clsx from "clsx";
import { ChevronDown, ChevronUp } from "lucide-react";
import type { ReactNode } from "react";
import { Details } from "@/features/inspector/Details";
import { Settings } from "@/features/inspector/Settings";
import { StatePanel } from "@/features/inspector/StatePanel";
import { RunPanel } from "@/features/run/RunPanel";
import { TestsPanel } from "@/features/tests/TestsPanel";
import { t } from "@/i18n";
import { IconButton } from "@/ui/Button";
import { TAB } from "@/ui/tabs";
import { useEditor, useEditorState } from "./context";
import type { Panel } from "./editor";

const PANELS: Record<Panel, string> = { details: t("Details"), state: t("State"), run: t("Run"), tests: t("Tests") };

/** Beside the canvas, or on a phone a sheet below it. `past` is for a run from the history. */
export function SidePanel({ past }: { past?: boolean }) {
  const editor = useEditor();
  const [panel, open] = useEditorState((state) => [state.panel, state.panelOpen] as const);
  const subject = useEditorState(({ selection }) => selection.nodes[0] ?? selection.links[0]?.index);
  const body = (value: Panel, content: ReactNode) => (
    <Tabs.Panel
      // Another node's settings start at the top.
      key={value === "details" ? subject : undefined}
      value={value}
      // What was typed into a run's form or answer must outlast a look at a node.
      keepMounted={value === "run"}
      className={clsx(
        "relative min-h-0 grow -outline-offset-2",
        value === "run" ? "flex flex-col" : "overflow-y-auto p-4",
        !open && "max-md:hidden",
      )}
    >
      {content}
    </Tabs.Panel>
  );
  return (
    <Tabs.Root
      value={panel}
      onValueChange={(chosen) => editor.show(chosen)}
      className={clsx(
        "flex shrink-0 flex-col bg-surface max-md:border-t md:w-80 md:border-l lg:w-96",
        open && "max-md:h-[62%]",
      )}
    >
      <div className="flex h-11 shrink-0 items-center border-b px-2">
        <Tabs.List className="flex h-full grow">
          {Object.entries(PANELS).map(
            ([value, label]) =>
              !(past && value === "tests") && (
                <Tabs.Tab key={value} value={value} className={TAB} onClick={() => editor.show(value as Panel)}>
                  {label}
                </Tabs.Tab>
              ),
          )}
        </Tabs.List>
        <IconButton
          className="md:hidden"
          icon={open ? ChevronDown : ChevronUp}
          label={open ? t("Hide the panel") : t("Show the panel")}
          onClick={() => editor.store.setState({ panelOpen: !open })}
        />
      </div>
      {body("details", <Details />)}
      {body("state", <StatePanel />)}
      {body("run", <RunPanel past={past} />)}
      {body(
        "tests",
        <Settings>
          <TestsPanel />
        </Settings>,
      )}
    </Tabs.Root>
  );
}
