/** An underlined tab, whether it is a link or a tab list's. */
export const TAB =
  "-mb-px flex shrink-0 items-center whitespace-nowrap border-transparent border-y-2 px-2.5 font-medium text-muted -outline-offset-4 hover:text-ink aria-selected:border-b-accent aria-selected:text-ink aria-[current]:border-b-accent aria-[current]:text-ink";
