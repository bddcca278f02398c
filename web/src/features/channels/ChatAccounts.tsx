import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, items, reply, type Schemas } from "@/api/client";
import { PLACES } from "@/features/inbox/labels";
import { t } from "@/i18n";
import { Badge } from "@/ui/Badge";
import { Button } from "@/ui/Button";
import { CopyField } from "@/ui/Copy";
import { Dialog } from "@/ui/Dialog";
import { Section } from "@/ui/Page";
import { Table, type TableColumn } from "@/ui/Table";
import { byName } from "./queries";

type Account = Schemas["ChatAccount"];

/** Shown only if there is a Slack or Telegram connection. */
export function ChatAccounts() {
  const [linking, setLinking] = useState<Account & { code: string }>();
  const { data: accounts = [], refetch } = useQuery({
    queryKey: ["chat accounts"],
    queryFn: () => items(api.GET("/api/chat-accounts")),
    refetchInterval: linking ? 1500 : false,
  });
  const link = useMutation({
    mutationFn: ({ connection }: Account) => reply(api.POST("/api/chat-accounts/{name}", byName(connection))),
    onSuccess: ({ code }, account) => setLinking({ ...account, code }),
  });
  const unlink = useMutation({
    mutationFn: ({ connection }: Account) => api.DELETE("/api/chat-accounts/{name}", byName(connection)),
    onSuccess: () => refetch(),
  });
  if (accounts.some(({ connection, linked_at }) => linked_at && connection === linking?.connection))
    setLinking(undefined);
  if (accounts.length === 0) return null;

  const columns: TableColumn<Account>[] = [
    { title: t("Channel"), cell: ({ kind, connection }) => `${PLACES[kind]} (${connection})` },
    {
      title: t("Your account"),
      cell: ({ name, linked_at }) => (linked_at ? <Badge tone="good">{name}</Badge> : <Badge>{t("Not linked")}</Badge>),
    },
  ];
  const actions = (account: Account) => (
    <Button small onClick={() => (account.linked_at ? unlink : link).mutate(account)}>
      {account.linked_at ? t("Unlink") : t("Link account")}
    </Button>
  );
  const inSlack = linking?.kind === "slack";
  return (
    <Section title={t("Chat accounts")} description={t("A linked account answers questions in your name.")}>
      <Table rows={accounts} rowKey={({ connection }) => connection} columns={columns} actions={actions} />
      {linking && (
        <Dialog
          title={t("Link account")}
          description={
            inSlack ? t("Send this command in Slack.") : t("Send this to the bot in a private Telegram chat.")
          }
          onClose={() => setLinking(undefined)}
        >
          <CopyField label={t("Command")} text={`${inSlack ? "/superstep link" : "/start"} ${linking.code}`} />
          <p className="mt-2 text-muted text-xs">
            {t("It works once, for ten minutes. Give it to nobody: whoever sends it answers as you.")}
          </p>
        </Dialog>
      )}
    </Section>
  );
}
