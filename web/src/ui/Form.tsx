import { useMutation } from "@tanstack/react-query";
import clsx from "clsx";
import type { ReactNode } from "react";
import { t } from "@/i18n";
import { Button } from "./Button";
import { Notice } from "./Notice";

export interface FormProps {
  /** Gets the value of each named input. What it throws is shown in the form. */
  onSubmit: (field: (name: string) => string) => unknown;
  submit: string;
  onCancel?: () => void;
  danger?: boolean;
  disabled?: boolean;
  wide?: boolean;
  children?: ReactNode;
}

export function Form({ onSubmit, submit, onCancel, danger, disabled, wide, children }: FormProps) {
  const sending = useMutation({
    mutationFn: async (data: FormData) => onSubmit((name) => String(data.get(name) ?? "")),
    meta: { showsError: true },
  });
  return (
    <form
      className="grid grid-cols-1 gap-4"
      onSubmit={(event) => {
        event.preventDefault();
        event.stopPropagation();
        sending.mutate(new FormData(event.currentTarget));
      }}
    >
      {children}
      {sending.error && <Notice tone="bad">{sending.error.message}</Notice>}
      <div className="flex justify-end gap-2 pt-1">
        {onCancel && <Button onClick={onCancel}>{t("Cancel")}</Button>}
        <Button
          type="submit"
          variant={danger ? "danger" : "primary"}
          className={clsx(wide && "h-9 grow")}
          busy={sending.isPending}
          disabled={disabled}
        >
          {submit}
        </Button>
      </div>
    </form>
  );
}
