import { t } from "@/i18n";
import { type Closable, Dialog } from "@/ui/Dialog";
import { SHORTCUTS } from "./shortcuts";

const MOD = /Mac|iP/.test(navigator.platform) ? "⌘" : "Ctrl";

export function ShortcutsDialog({ onClose }: Closable) {
  return (
    <Dialog title={t("Keyboard shortcuts")} onClose={onClose}>
      <dl className="grid gap-2">
        {SHORTCUTS.map(([keys, meaning]) => (
          <div key={keys} className="flex items-center justify-between gap-4">
            <dt>{meaning}</dt>
            <dd className="flex gap-1">
              {keys.split(" ").map((key) => (
                <kbd key={key} className="min-w-6 rounded-md border bg-subtle px-1.5 text-center font-sans text-xs/5">
                  {key.replace("Mod", MOD)}
                </kbd>
              ))}
            </dd>
          </div>
        ))}
      </dl>
    </Dialog>
  );
}
