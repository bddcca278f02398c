import { isEqual } from "es-toolkit";
import { useState } from "react";
import { messageOf } from "@/api/errors";
import { isBlank, type Notation } from "./notations";

/** Text for a value. What was typed stays as typed for as long as it means that value, or means nothing yet. */
export function useTyped(value: unknown, onChange: (value: unknown) => void, { format, parse }: Notation) {
  const [typed, setTyped] = useState<{ text: string; value: unknown; error?: string }>();
  const current =
    typed && (isEqual(typed.value, value) || (isBlank(typed.value) && isBlank(value))) ? typed : undefined;
  const setText = (text: string) => {
    let parsed: unknown;
    try {
      parsed = parse(text);
    } catch (error) {
      return setTyped({ text, value, error: messageOf(error) });
    }
    setTyped({ text, value: parsed });
    onChange(parsed);
  };
  return { text: current?.text ?? (value === undefined ? "" : format(value)), setText, error: current?.error };
}
