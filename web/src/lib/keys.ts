/** Such as `mod shift z`, where `mod` is Ctrl or ⌘. */
export const chordOf = (event: KeyboardEvent) =>
  [
    (event.ctrlKey || event.metaKey) && "mod",
    event.altKey && "alt",
    event.shiftKey && "shift",
    event.key?.toLowerCase(),
  ]
    .filter(Boolean)
    .join(" ");

/** Whether a key belongs to a control, a menu or a dialog rather than to the page. */
export const isTyping = ({ target }: Event) =>
  target instanceof Element &&
  target.closest("input, textarea, select, .cm-editor, [role=dialog], [role=menu]") !== null;
