interface Named {
  name: string | null;
  email: string;
}

export const nameOf = (person: Named) => person.name || person.email;

export function Avatar({ person }: { person: Named }) {
  return (
    <span
      aria-hidden
      className="tint grid size-7 shrink-0 place-items-center rounded-full font-semibold text-accent text-xs uppercase"
    >
      {[...nameOf(person)][0]}
    </span>
  );
}

export function PersonLabel({ person }: { person: Named }) {
  return (
    <span className="flex min-w-0 grow items-center gap-2.5 text-left">
      <Avatar person={person} />
      <span className="grid">
        <span className="truncate font-medium">{nameOf(person)}</span>
        {person.name && <span className="truncate text-muted text-xs">{person.email}</span>}
      </span>
    </span>
  );
}
