import { groupBy } from "es-toolkit";
import { useState } from "react";
import { t } from "@/i18n";
import { matches } from "@/lib/text";
import { NODE_SCHEMAS } from "@/model/schema";
import { Tip } from "@/ui/Button";
import { type Closable, Dialog } from "@/ui/Dialog";
import { SearchInput } from "@/ui/inputs";
import { NODE_TYPES, NodeIcon, nodeType } from "./nodeTypes";

export const DRAGGED_TYPE = "application/x-superstep-node";

export const describeType = (type: string) => t(NODE_SCHEMAS.get(type)?.description ?? "");

const TYPES = [...new Set([...NODE_TYPES.keys(), ...NODE_SCHEMAS.keys()])];

interface PaletteProps {
  onAdd: (type: string) => void;
}

export function Palette({ onAdd }: PaletteProps) {
  return (
    <aside
      aria-label={t("Nodes")}
      className="w-44 shrink-0 overflow-y-auto border-r bg-surface px-2 pb-2 max-xl:hidden"
    >
      {Object.entries(groupBy(TYPES, (type) => nodeType(type).group)).map(([group, types]) => (
        <div key={group}>
          <p className="px-2 pt-3.5 pb-1 font-medium text-muted text-xs">{group}</p>
          {types.map((type) => (
            <Tip key={type} side="right" text={describeType(type)}>
              <button
                type="button"
                draggable
                className="flex h-9 w-full cursor-grab items-center gap-2.5 rounded-lg px-2 font-medium hover:bg-subtle"
                onDragStart={(event) => event.dataTransfer.setData(DRAGGED_TYPE, type)}
                onClick={() => onAdd(type)}
              >
                <NodeIcon small type={type} />
                {nodeType(type).label}
              </button>
            </Tip>
          ))}
        </div>
      ))}
    </aside>
  );
}

export function NodePicker({ onAdd, onClose }: PaletteProps & Closable) {
  const [query, setQuery] = useState("");
  const named = TYPES.filter((type) => matches(query, type, nodeType(type).label));
  const found = [...new Set([...named, ...TYPES.filter((type) => matches(query, describeType(type)))])];
  const add = (type?: string) => {
    if (!type) return;
    onClose();
    onAdd(type);
  };
  return (
    <Dialog large title={t("Add a node")} onClose={onClose}>
      <form action={() => add(found[0])}>
        <SearchInput label={t("Search nodes")} value={query} onChange={(event) => setQuery(event.target.value)} />
      </form>
      <div className="-mx-2 mt-3 grid grid-cols-1 sm:grid-cols-2">
        {found.map((type) => (
          <button
            key={type}
            type="button"
            className="flex items-center gap-3 rounded-lg p-2 text-left hover:bg-subtle"
            onClick={() => add(type)}
          >
            <NodeIcon type={type} />
            <span>
              <span className="block font-medium">{nodeType(type).label}</span>
              <span className="text-muted text-xs">{describeType(type)}</span>
            </span>
          </button>
        ))}
      </div>
      {found.length === 0 && <p className="py-6 text-center text-muted">{t("Nothing matches your search")}</p>}
    </Dialog>
  );
}
