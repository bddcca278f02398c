import ReactMarkdown, { type Components } from "react-markdown";

const heading: Components["h1"] = ({ children }) => <p className="font-semibold">{children}</p>;

const COMPONENTS: Components = {
  h1: heading,
  h2: heading,
  h3: heading,
  ul: ({ children }) => <ul className="list-disc pl-5">{children}</ul>,
  ol: ({ children, start }) => (
    <ol start={start} className="list-decimal pl-5">
      {children}
    </ol>
  ),
  pre: ({ children }) => <pre className="whitespace-pre-wrap rounded-lg bg-surface p-2 text-xs">{children}</pre>,
  a: ({ children, href }) => (
    <a href={href} target="_blank" rel="noreferrer" className="link underline">
      {children}
    </a>
  ),
  // A model must not make the browser fetch an address.
  img: ({ alt }) => alt,
};

export default function Markdown({ text }: { text: string }) {
  return <ReactMarkdown components={COMPONENTS}>{text}</ReactMarkdown>;
}
