import type { Item } from "@langchain/langgraph-sdk";
import { useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { Database, Pencil, Plus, Trash2 } from "lucide-react";
import { useState } from "react";
import { refresh } from "@/api/cache";
import { workflowsQuery } from "@/api/queries";
import { useUser } from "@/features/auth/session";
import { t } from "@/i18n";
import { printJson } from "@/lib/json";
import { useDebounced } from "@/lib/useDebounced";
import { Button, IconButton } from "@/ui/Button";
import { FormDialog, useDialog } from "@/ui/Dialog";
import { plainOptions, SearchInput, Select } from "@/ui/inputs";
import { Page } from "@/ui/Page";
import { Empty, Loaded, LoadMore } from "@/ui/states";
import { Table, type TableColumn } from "@/ui/Table";
import { Time } from "@/ui/Time";
import { ItemDialog } from "./ItemDialog";
import { joinLabels, splitLabels, storeOf } from "./store";

const PAGE = 50;

const COLUMNS: TableColumn<Item>[] = [
  {
    title: t("Namespace"),
    cell: ({ namespace }) => <span className="wrap-anywhere text-muted">{joinLabels(namespace)}</span>,
  },
  { title: t("Key"), cell: ({ key }) => <span className="wrap-anywhere font-medium">{key}</span> },
  {
    title: t("Value"),
    cell: ({ value }) => (
      <code className="block max-w-[28vw] truncate text-muted text-xs">{printJson(value).slice(0, 200)}</code>
    ),
    minor: true,
  },
  { title: t("Changed"), cell: ({ updatedAt }) => <Time value={updatedAt} />, minor: true },
];

export function StorePage() {
  const edits = useUser().role !== "viewer";
  const [dialog, open] = useDialog();
  const [{ scope, namespace }, setPlace] = useState({ scope: "", namespace: "" });
  const [typed, setTyped] = useState("");
  const query = useDebounced(typed, 400) || undefined;
  const editable = useQuery(workflowsQuery).data?.filter(({ access }) => access !== "view") ?? [];
  const { data: namespaces = [] } = useQuery({
    queryKey: ["store", scope, "namespaces"],
    queryFn: async () => (await (await storeOf(scope)).listNamespaces({ limit: 1000 })).namespaces.map(joinLabels),
  });
  const found = useInfiniteQuery({
    queryKey: ["store", scope, "items", namespace, query],
    // Looking at an item must not prolong its life.
    queryFn: async ({ pageParam: offset }) =>
      (
        await (
          await storeOf(scope)
        ).searchItems(splitLabels(namespace), { query, offset, limit: PAGE, refreshTtl: false })
      ).items,
    initialPageParam: 0,
    getNextPageParam: (page, pages) => (page.length === PAGE ? pages.length * PAGE : undefined),
    select: ({ pages }) => pages.flat(),
  });

  const edit = (item?: Item) => open((close) => <ItemDialog {...{ scope, namespace, item }} onClose={close} />);
  const remove = async (item: Item) => {
    await (await storeOf(scope)).deleteItem(item.namespace, item.key);
    await refresh("store", scope);
  };
  const askToRemove = (item: Item) =>
    open((close) => (
      <FormDialog
        danger
        title={t("Delete {{name}}?", { name: item.key })}
        submit={t("Delete")}
        onSubmit={() => remove(item)}
        onClose={close}
      />
    ));
  const actions = (item: Item) => (
    <>
      <IconButton icon={Pencil} label={t("Edit {{name}}", { name: item.key })} onClick={() => edit(item)} />
      <IconButton icon={Trash2} label={t("Remove {{name}}", { name: item.key })} onClick={() => askToRemove(item)} />
    </>
  );
  const add = edits && (
    <Button variant="primary" icon={Plus} onClick={() => edit()}>
      {t("New item")}
    </Button>
  );
  const empty = (
    <Empty icon={Database} title={t("No items here")}>
      {t("What a Store node puts, or your code through the store API, appears here.")}
    </Empty>
  );
  return (
    <Page
      title={t("Store")}
      description={t("Long-term memory that outlasts threads. You have your own, and so does each workflow.")}
      actions={add}
    >
      <div className="grid grid-cols-1 gap-3">
        <div className="grid grid-cols-2 gap-2 md:flex">
          <Select
            aria-label={t("Scope")}
            empty={t("My store")}
            options={Object.fromEntries(editable.map(({ id, name }) => [id, name ?? id]))}
            value={scope}
            onChange={(scope) => setPlace({ scope, namespace: "" })}
          />
          <Select
            aria-label={t("Namespace")}
            empty={t("All namespaces")}
            options={plainOptions(namespaces)}
            value={namespace}
            onChange={(namespace) => setPlace({ scope, namespace })}
          />
          <SearchInput
            className="col-span-2 md:ml-auto md:w-64"
            label={t("Search items")}
            value={typed}
            onChange={(event) => setTyped(event.target.value)}
          />
        </div>
        <Loaded query={found}>
          {(rows) => (
            <Table
              rows={rows}
              rowKey={(item) => printJson([item.namespace, item.key])}
              columns={COLUMNS}
              actions={edits ? actions : undefined}
              empty={empty}
            />
          )}
        </Loaded>
        <LoadMore query={found} />
      </div>
      {dialog}
    </Page>
  );
}
