import type { ReactNode } from "react";
import { NodeIcon, nodeType } from "@/features/canvas/nodeTypes";
import { Prose } from "@/ui/Prose";

/** For a card's title: it makes the whole card its target. */
export const CARD_ACTION =
  "block max-w-full truncate text-left outline-none after:absolute after:inset-0 after:rounded-xl focus-visible:after:outline-2 after:outline-accent";

export const Cards = ({ children }: { children: ReactNode }) => (
  <ul className="grid grid-cols-[repeat(auto-fill,minmax(17rem,1fr))] gap-4">{children}</ul>
);

interface CardProps {
  title: ReactNode;
  description: string | null;
  node_types: string[];
  menu?: ReactNode;
  children?: ReactNode;
}

export function Card({ title, description, node_types, menu, children }: CardProps) {
  return (
    <li className="card relative flex flex-col p-4 transition hover:border-line-strong hover:shadow-float">
      <div className="mb-3 flex h-6 items-center gap-1">
        {node_types.slice(0, 7).map((type) => (
          <span key={type} role="img" aria-label={nodeType(type).label}>
            <NodeIcon small type={type} />
          </span>
        ))}
        <div className="-mr-2 relative z-1 ml-auto">{menu}</div>
      </div>
      <div className="font-semibold text-base">{title}</div>
      <p className="wrap-anywhere mt-0.5 line-clamp-3 min-h-10 text-muted">
        <Prose text={description ?? ""} />
      </p>
      {children && <div className="mt-auto flex items-center gap-2 pt-3 text-muted text-xs">{children}</div>}
    </li>
  );
}
