import type { ReactNode } from "react";
import { LANGUAGES, language, setLanguage, t } from "@/i18n";
import { Select } from "@/ui/inputs";
import { Title } from "@/ui/Page";

/** The frame of the pages that come before signing in. */
export function Doorway({ title, lead, children }: { title: string; lead?: string; children?: ReactNode }) {
  return (
    <main className="grid min-h-full grid-cols-[minmax(0,24rem)] place-content-center gap-6 bg-[radial-gradient(var(--color-line)_1px,transparent_1px)] bg-size-[20px_20px] p-4">
      <Title>{title}</Title>
      <div className="flex items-center justify-center gap-2.5 font-semibold text-xl tracking-tight">
        <img src="/icon.svg" alt="" className="size-9" />
        Superstep
      </div>
      <div className="card grid grid-cols-1 gap-5 p-6 shadow-float sm:p-8">
        <div>
          <h1 className="font-semibold text-lg">{title}</h1>
          {lead && <p className="mt-1 text-muted">{lead}</p>}
        </div>
        {children}
      </div>
      <Select
        aria-label={t("Language")}
        className="justify-self-center"
        options={LANGUAGES}
        value={language}
        onChange={setLanguage}
      />
    </main>
  );
}
