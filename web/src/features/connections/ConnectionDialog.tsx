import { partition } from "es-toolkit";
import { useState } from "react";
import { refresh } from "@/api/cache";
import { api, type Schemas } from "@/api/client";
import { t } from "@/i18n";
import type { Data } from "@/lib/json";
import type { Schema } from "@/model/schema";
import { dataOf, textOf } from "@/model/workflow";
import { type Closable, FormDialog } from "@/ui/Dialog";
import { Disclosure } from "@/ui/Disclosure";
import { Field, Input, Select } from "@/ui/inputs";
import { Prose } from "@/ui/Prose";
import { ConnectionField } from "./ConnectionField";
import { RARE } from "./kinds";

interface ConnectionDialogProps extends Closable {
  kinds: Map<string, Schema>;
  existing?: Schemas["ConnectionInfo"];
  taken: string[];
}

/** A new connection of a kind: each choice that it needs starts at its first option. */
function blank(kind: string, { required = [], properties = {} }: Schema = {}): Data {
  return { ...Object.fromEntries(required.map((key) => [key, properties[key]?.enum?.[0]])), kind };
}

export function ConnectionDialog({ kinds, existing, taken, onClose }: ConnectionDialogProps) {
  const [settings, setSettings] = useState<Data>(
    existing ? { ...dataOf(existing.settings), kind: existing.kind } : blank("model", kinds.get("model")),
  );
  const [typedName, setName] = useState(existing?.name);
  const name = typedName ?? textOf(settings.provider);
  const kind = textOf(settings.kind);
  const { properties = {}, required = [], description } = kinds.get(kind) ?? {};
  const [more, main] = partition(
    Object.keys(properties).filter((key) => key !== "kind"),
    (key) => RARE.has(key),
  );
  const isStored = (key: string) => existing?.secrets?.includes(key) ?? false;

  const save = async () => {
    if (!existing && taken.includes(name)) throw new Error(t("This name is taken."));
    await api.PUT("/api/connections/{name}", { params: { path: { name } }, body: settings as never });
    await refresh("connections");
  };
  const field = (key: string) => (
    <ConnectionField
      key={`${kind} ${key}`}
      name={key}
      schema={properties[key] ?? {}}
      required={required.includes(key)}
      stored={isStored(key)}
      value={settings[key]}
      onChange={(value) => setSettings({ ...settings, [key]: value })}
    />
  );
  return (
    <FormDialog
      title={existing ? t("Edit {{name}}", { name }) : t("New connection")}
      submit={t("Save")}
      onSubmit={save}
      onClose={onClose}
    >
      {!existing && (
        <>
          <Field label={t("Kind")} hint={description && <Prose text={t(description)} />}>
            <Select
              options={Object.fromEntries([...kinds].map(([key, { title }]) => [key, t(title ?? key)]))}
              value={kind}
              onChange={(chosen) => setSettings(blank(chosen, kinds.get(chosen)))}
            />
          </Field>
          <Field label={t("Name")} hint={t("Workflows use the connection by this name.")}>
            <Input
              className="font-mono text-xs"
              autoComplete="off"
              required
              value={name}
              onChange={(event) => setName(event.target.value)}
            />
          </Field>
        </>
      )}
      {main.map(field)}
      {more.length > 0 && (
        <Disclosure summary={t("More settings")} open={more.some((key) => key in settings || isStored(key))}>
          {more.map(field)}
        </Disclosure>
      )}
    </FormDialog>
  );
}
