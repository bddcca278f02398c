import { Dialog as Base } from "@base-ui/react/dialog";
import clsx from "clsx";
import { X } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import { t } from "@/i18n";
import { IconButton } from "./Button";
import { Form, type FormProps } from "./Form";

export interface Closable {
  onClose: () => void;
}

interface DialogProps extends Closable {
  title: string;
  description?: ReactNode;
  large?: boolean;
  /** Focuses no control at first, so that a stray Enter does nothing. */
  wary?: boolean;
  children?: ReactNode;
}

/** Open for as long as it is rendered. */
export function Dialog({ title, description, large, wary, onClose, children }: DialogProps) {
  const popup = useRef<HTMLDivElement>(null);
  return (
    <Base.Root open onOpenChange={onClose} disablePointerDismissal>
      <Base.Portal>
        <Base.Backdrop className="fixed inset-0 bg-black/45" />
        <Base.Viewport className="fixed inset-0 grid grid-cols-1 items-start justify-items-center overflow-y-auto p-3 sm:py-[10vh]">
          <Base.Popup
            ref={popup}
            initialFocus={wary ? popup : undefined}
            className={clsx("outline-none popup relative w-full p-5", large ? "max-w-3xl" : "max-w-md")}
          >
            <header className="mb-4 pr-8">
              <Base.Title className="break-words font-semibold text-base">{title}</Base.Title>
              {description && <Base.Description className="mt-1 text-muted">{description}</Base.Description>}
            </header>
            {children}
            <IconButton icon={X} label={t("Close")} className="absolute top-3.5 right-3.5" onClick={onClose} />
          </Base.Popup>
        </Base.Viewport>
      </Base.Portal>
    </Base.Root>
  );
}

/** A form, or a confirmation, that closes once it has succeeded. */
export function FormDialog({ title, description, large, onClose, onSubmit, ...form }: DialogProps & FormProps) {
  return (
    <Dialog title={title} description={description} large={large} onClose={onClose}>
      <Form
        {...form}
        onCancel={onClose}
        onSubmit={async (field) => {
          await onSubmit(field);
          onClose();
        }}
      />
    </Dialog>
  );
}

export type OpenDialog = (render: (close: () => void) => ReactNode) => void;

/** A place for one dialog at a time: render the first value, and call the second to open one there. */
export function useDialog(): [ReactNode, OpenDialog] {
  const [dialog, setDialog] = useState<ReactNode>(null);
  const open: OpenDialog = (render) => {
    // A dialog that has opened the next one must not close it.
    const opened: ReactNode = render(() => setDialog((current) => (current === opened ? null : current)));
    setDialog(opened);
  };
  return [dialog, open];
}
