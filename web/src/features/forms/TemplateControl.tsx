import { Braces, FileCode, List, Type } from "lucide-react";
import { use, useState } from "react";
import { createPortal } from "react-dom";
import { isBlank } from "@/features/values/notations";
import { t } from "@/i18n";
import { isData } from "@/lib/json";
import { IconButton } from "@/ui/Button";
import { Menu, MenuChoice } from "@/ui/Menu";
import { PairsControl, Rows } from "./collections";
import type { ControlProps } from "./control";
import { EXPECTED_TYPES } from "./labels";
import { LabelSlot } from "./Setting";
import { TemplateText, YamlControl } from "./scalars";

const MODES = { text: t("Text or template"), list: t("List"), pairs: t("Names and values"), yaml: t("YAML or JSON") };
const ICONS = { text: Type, list: List, pairs: Braces, yaml: FileCode };
type Mode = keyof typeof MODES;

const allText = (values: unknown[]) => values.every((value) => typeof value === "string");

function modeOf(value: unknown): Mode {
  if (Array.isArray(value)) return allText(value) ? "list" : "yaml";
  if (isData(value)) return allText(Object.values(value)) ? "pairs" : "yaml";
  return value === null ? "yaml" : "text";
}

/** Any value whose strings are templates. People choose whether to write it as text, as rows, or as YAML. */
export function TemplateControl({ expects, ...props }: ControlProps & { expects?: string }) {
  const { value, onChange, path, label } = props;
  const type =
    expects ??
    (path.at(-1) === "query" && props.schema.description?.includes("object")
      ? "object"
      : EXPECTED_TYPES[String(path.at(-1))]);
  const usual = type === "array" ? "list" : type === "object" ? "pairs" : "text";
  const [chosen, setChosen] = useState<Mode>(isBlank(value) ? usual : modeOf(value));
  const mode = chosen === "yaml" || isBlank(value) ? chosen : modeOf(value);
  const choose = (next: Mode) => {
    setChosen(next);
    if (next === "yaml" || next === mode || value === undefined || next === modeOf(value)) return;
    onChange({ text: "", list: value && typeof value === "string" ? [value] : [], pairs: {} }[next]);
  };
  const slot = use(LabelSlot);
  const menu = (
    <Menu trigger={<IconButton small icon={ICONS[mode]} label={t("How to write {{name}}", { name: label })} />}>
      <MenuChoice label={t("Write as")} options={MODES} value={mode} onChange={choose} />
    </Menu>
  );
  return (
    <>
      {slot && createPortal(menu, slot)}
      {mode === "text" && <TemplateText {...props} value={isBlank(value) ? undefined : value} expects={type} />}
      {mode === "list" && <Rows {...props} blank="" Item={TemplateText} />}
      {mode === "pairs" && <PairsControl {...props} />}
      {mode === "yaml" && <YamlControl {...props} />}
    </>
  );
}
