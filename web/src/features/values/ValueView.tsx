import { useState } from "react";
import { t } from "@/i18n";
import { type Data, isData } from "@/lib/json";
import { toYaml } from "@/model/yaml";

import { transcript } from "./messages";

const PREVIEW_LENGTH = 320;
const PREVIEW_LINES = 8;

export function ValueView({ value }: { value: unknown }) {
  const [whole, setWhole] = useState(false);
  const words = typeof value === "string" ? value : transcript(value);
  const text = words || toYaml(value ?? null);
  const preview = text.slice(0, PREVIEW_LENGTH).split("\n").slice(0, PREVIEW_LINES).join("\n");
  return (
    <div className="wrap-anywhere min-w-0 whitespace-pre-wrap">
      <span className={words ? undefined : "font-mono text-xs"}>{whole ? text : preview}</span>
      {preview !== text && (
        <button type="button" className="link ml-1 text-xs" onClick={() => setWhole(!whole)}>
          {whole ? t("less") : t("… more")}
        </button>
      )}
    </div>
  );
}

/** Names and their values. */
export function NamedValues({ data }: { data: Data }) {
  return (
    <dl className="grid grid-cols-[fit-content(40%)_minmax(0,1fr)] items-baseline gap-x-3 gap-y-1">
      {Object.entries(data).map(([name, value]) => (
        <div key={name} className="contents">
          <dt className="wrap-anywhere font-mono text-muted text-xs">{name}</dt>
          <dd>
            <ValueView value={value} />
          </dd>
        </div>
      ))}
    </dl>
  );
}

export const AnyView = ({ value }: { value: unknown }) =>
  isData(value) ? <NamedValues data={value} /> : <ValueView value={value} />;
