/** Text in which `this` is code, as the server writes its messages. */
export function Prose({ text }: { text: string }) {
  return text.split("`").map((part, index) =>
    index % 2 === 0 ? (
      part
    ) : (
      // biome-ignore lint/suspicious/noArrayIndexKey: the parts never move
      <code key={index} className="text-[0.92em]">
        {part}
      </code>
    ),
  );
}
