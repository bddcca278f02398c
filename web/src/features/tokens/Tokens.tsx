import { useQuery } from "@tanstack/react-query";
import { KeyRound, Plus } from "lucide-react";
import { useState } from "react";
import { api, byId, items, reply, type Schemas } from "@/api/client";
import { t } from "@/i18n";
import { Button } from "@/ui/Button";
import { CopyField } from "@/ui/Copy";
import { FormDialog, useDialog } from "@/ui/Dialog";
import { Field, Input } from "@/ui/inputs";
import { Notice } from "@/ui/Notice";
import { Section } from "@/ui/Page";
import { Empty, Loaded } from "@/ui/states";
import { Table, type TableColumn } from "@/ui/Table";
import { Time } from "@/ui/Time";

type Token = Schemas["Token"];

const COLUMNS: TableColumn<Token>[] = [
  { title: t("Name"), cell: ({ name }) => <span className="wrap-anywhere font-medium">{name}</span> },
  { title: t("Token"), cell: ({ prefix }) => <code className="text-muted text-xs">{prefix}…</code> },
  { title: t("Created"), cell: ({ created_at }) => <Time value={created_at} />, minor: true },
  {
    title: t("Last used"),
    cell: ({ last_used_at: time }) => (time ? <Time value={time} /> : <span className="text-muted">{t("Never")}</span>),
    minor: true,
  },
];

interface TokensProps {
  title: string;
  description: string;
  /** Without it, these are the user's personal tokens. */
  workflowId?: string;
  onSecret?: (secret: string | undefined) => void;
}

export function Tokens({ workflowId: id, onSecret, ...heading }: TokensProps) {
  const [dialog, open] = useDialog();
  const [fresh, setFresh] = useState<Schemas["NewToken"]>();
  const tokens = useQuery({
    queryKey: ["tokens", id],
    queryFn: () => items(id ? api.GET("/api/workflows/{id}/tokens", byId(id)) : api.GET("/api/tokens")),
  });
  const reveal = (token?: Schemas["NewToken"]) => {
    setFresh(token);
    onSecret?.(token?.secret);
  };
  const create = async (field: (name: string) => string) => {
    const body = { name: field("name") };
    reveal(
      await reply(
        id ? api.POST("/api/workflows/{id}/tokens", { ...byId(id), body }) : api.POST("/api/tokens", { body }),
      ),
    );
    await tokens.refetch();
  };
  const revoke = async (token: Token) => {
    await api.DELETE("/api/tokens/{token_id}", { params: { path: { token_id: token.id } } });
    if (token.id === fresh?.id) reveal(undefined);
    await tokens.refetch();
  };

  const askToCreate = () =>
    open((close) => (
      <FormDialog title={t("New token")} submit={t("Create token")} onSubmit={create} onClose={close}>
        <Field label={t("Name")} hint={t("Say where it is used, so that you know what stops when you revoke it.")}>
          <Input name="name" autoComplete="off" required />
        </Field>
      </FormDialog>
    ));
  const askToRevoke = (token: Token) =>
    open((close) => (
      <FormDialog
        danger
        title={t("Revoke {{name}}?", { name: token.name })}
        description={t("Whatever uses this token stops working at once. Its threads are kept.")}
        submit={t("Revoke")}
        onSubmit={() => revoke(token)}
        onClose={close}
      />
    ));
  return (
    <Section
      {...heading}
      actions={
        <Button icon={Plus} onClick={askToCreate}>
          {t("New token")}
        </Button>
      }
    >
      {fresh && (
        <Notice tone="good">
          <p className="mb-2">{t("Copy this token now. It will not be shown again.")}</p>
          <CopyField label={t("Your new token")} text={fresh.secret} />
        </Notice>
      )}
      <Loaded query={tokens}>
        {(rows) => (
          <Table
            rows={rows}
            rowKey={(token) => token.id}
            columns={COLUMNS}
            empty={<Empty icon={KeyRound} title={t("No tokens yet")} />}
            actions={(token) => (
              <Button small variant="ghost" onClick={() => askToRevoke(token)}>
                {t("Revoke")}
              </Button>
            )}
          />
        )}
      </Loaded>
      {dialog}
    </Section>
  );
}
