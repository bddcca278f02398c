import type { ReactNode } from "react";

interface HeadedProps {
  title: string;
  description?: ReactNode;
  actions?: ReactNode;
  children?: ReactNode;
}

export const Title = ({ children }: { children: string }) => <title>{`${children} · Superstep`}</title>;

/** The scrolling column that holds a page's content. */
export function Column({ children }: { children: ReactNode }) {
  return (
    <div className="relative min-h-0 grow overflow-y-auto">
      <div className="mx-auto grid max-w-6xl grid-cols-1 gap-6 p-4 sm:p-8">{children}</div>
    </div>
  );
}

export function Page({ children, ...heading }: HeadedProps) {
  return (
    <Column>
      <Title>{heading.title}</Title>
      <Heading {...heading}>
        <h1 className="font-semibold text-xl tracking-tight">{heading.title}</h1>
      </Heading>
      {children}
    </Column>
  );
}

export function Section({ children, ...heading }: HeadedProps) {
  return (
    <section className="grid grid-cols-1 gap-3">
      <Heading {...heading}>
        <h2 className="font-semibold text-base">{heading.title}</h2>
      </Heading>
      {children}
    </section>
  );
}

function Heading({ description, actions, children }: HeadedProps) {
  return (
    <div className="flex flex-wrap items-end justify-between gap-x-6 gap-y-3">
      <div className="min-w-0 grow basis-72">
        {children}
        {description && <p className="mt-0.5 text-muted">{description}</p>}
      </div>
      {actions && <div className="flex flex-wrap items-center gap-2">{actions}</div>}
    </div>
  );
}
