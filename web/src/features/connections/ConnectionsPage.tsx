import { useMutation, useQuery } from "@tanstack/react-query";
import { Pencil, Plug, Plus, Trash2 } from "lucide-react";
import { api, reply, type Schemas } from "@/api/client";
import { connectionsQuery } from "@/api/queries";
import { t } from "@/i18n";
import { dataOf, textOf } from "@/model/workflow";
import { Badge } from "@/ui/Badge";
import { Button } from "@/ui/Button";
import { FormDialog, useDialog } from "@/ui/Dialog";
import { MenuItem, MoreMenu } from "@/ui/Menu";
import { Page } from "@/ui/Page";
import { Empty, Loaded } from "@/ui/states";
import { Table, type TableColumn } from "@/ui/Table";
import { toast } from "@/ui/toast";
import { ConnectionDialog } from "./ConnectionDialog";
import { iconOf, kindsQuery } from "./kinds";

type Connection = Schemas["ConnectionInfo"];

const byName = (name: string) => ({ params: { path: { name } } });

export function ConnectionsPage() {
  const [dialog, open] = useDialog();
  const connections = useQuery(connectionsQuery);
  const { data: kinds } = useQuery(kindsQuery);
  const testing = useMutation({
    mutationFn: (name: string) => reply(api.POST("/api/connections/{name}/test", byName(name))),
    onSuccess: ({ ok, message }, name) => (ok ? toast.done : toast.error)(`${name}: ${message}`),
  });
  const taken = connections.data?.filter(({ source }) => source === "stored").map(({ name }) => name) ?? [];
  const edit = (existing?: Connection) =>
    kinds && open((close) => <ConnectionDialog {...{ kinds, existing, taken }} onClose={close} />);
  const remove = async (name: string) => {
    await api.DELETE("/api/connections/{name}", byName(name));
    await connections.refetch();
  };
  const askToRemove = (name: string) =>
    open((close) => (
      <FormDialog
        danger
        title={t("Delete {{name}}?", { name })}
        description={t("The nodes that use it will fail.")}
        submit={t("Delete")}
        onSubmit={() => remove(name)}
        onClose={close}
      />
    ));

  const columns: TableColumn<Connection>[] = [
    { title: t("Name"), cell: Name },
    { title: t("Kind"), cell: ({ kind }) => t(kinds?.get(kind)?.title ?? kind), minor: true },
    {
      title: t("Address"),
      cell: ({ settings }) => <span className="wrap-anywhere text-muted">{addressOf(settings)}</span>,
      minor: true,
    },
  ];
  const actions = (connection: Connection) => {
    const { name, kind, source } = connection;
    return (
      <>
        <Button small busy={testing.isPending && testing.variables === name} onClick={() => testing.mutate(name)}>
          {t("Test")}
        </Button>
        <MoreMenu label={t("Actions for {{name}}", { name })}>
          <MenuItem icon={Pencil} disabled={source !== "stored" || !kinds?.has(kind)} onClick={() => edit(connection)}>
            {t("Edit")}
          </MenuItem>
          <MenuItem danger icon={Trash2} disabled={source !== "stored"} onClick={() => askToRemove(name)}>
            {t("Delete")}
          </MenuItem>
        </MoreMenu>
      </>
    );
  };
  const add = (
    <Button variant="primary" icon={Plus} disabled={!kinds} onClick={() => edit()}>
      {t("New connection")}
    </Button>
  );
  const empty = (
    <Empty icon={Plug} title={t("No connections yet")}>
      {t("Add a model provider's key to use the Model and Agent nodes.")}
    </Empty>
  );
  return (
    <Page
      title={t("Connections")}
      description={t("Credentials for models and other services. Secrets are encrypted and never shown again.")}
      actions={add}
    >
      <Loaded query={connections}>
        {(rows) => <Table rows={rows} rowKey={({ name }) => name} columns={columns} actions={actions} empty={empty} />}
      </Loaded>
      {dialog}
    </Page>
  );
}

function addressOf(settings: unknown): string {
  const { base_url, url, host, provider } = dataOf(settings);
  return textOf(base_url ?? url ?? host ?? provider);
}

function Name({ name, kind, source, error }: Connection) {
  const Icon = iconOf(kind);
  return (
    <>
      <span className="flex flex-wrap items-center gap-x-2 font-medium">
        <Icon className="text-muted" />
        {name}
        {source === "environment" && <Badge>{t("From the environment")}</Badge>}
      </span>
      {error && <p className="text-bad text-xs">{error}</p>}
    </>
  );
}
