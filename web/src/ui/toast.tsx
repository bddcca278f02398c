import { Toast } from "@base-ui/react/toast";
import { CircleAlert, CircleCheck, X } from "lucide-react";
import { messageOf } from "@/api/errors";
import { t } from "@/i18n";

const manager = Toast.createToastManager();

export const toast = {
  done: (title: string) => void manager.add({ title, timeout: 3000 }),
  error: (error: unknown) => void manager.add({ title: messageOf(error), type: "error", timeout: 8000 }),
};

export function Toasts() {
  return (
    <Toast.Provider toastManager={manager}>
      <Toast.Portal>
        <Toast.Viewport
          aria-label={t("Notifications")}
          className="fixed bottom-16 left-1/2 z-50 grid w-max max-w-[min(28rem,92vw)] -translate-x-1/2 justify-items-center gap-2"
        >
          <ToastList />
        </Toast.Viewport>
      </Toast.Portal>
    </Toast.Provider>
  );
}

function ToastList() {
  return Toast.useToastManager().toasts.map((shown) => (
    <Toast.Root key={shown.id} toast={shown} className="popup flex items-center gap-2.5 p-2 pl-3 data-limited:hidden">
      {shown.type === "error" ? <CircleAlert className="text-bad" /> : <CircleCheck className="text-good" />}
      <Toast.Title render={<p />} className="wrap-anywhere" />
      <Toast.Close aria-label={t("Close")} className="rounded-md p-1 text-muted hover:bg-subtle">
        <X />
      </Toast.Close>
    </Toast.Root>
  ));
}
