import { useMutation, useQuery } from "@tanstack/react-query";
import { X } from "lucide-react";
import { api, byId, items, type Schemas } from "@/api/client";
import { peopleQuery } from "@/api/queries";
import { useUser } from "@/features/auth/session";
import { t } from "@/i18n";
import { nameOf, PersonLabel } from "@/ui/Avatar";
import { IconButton } from "@/ui/Button";
import { type Closable, Dialog } from "@/ui/Dialog";
import { Select } from "@/ui/inputs";
import { Loaded } from "@/ui/states";

const RIGHTS = { view: t("Can run"), edit: t("Can edit") };

export function ShareDialog({
  workflow: { id, name, owner },
  onClose,
}: Closable & { workflow: Schemas["WorkflowSummary"] }) {
  const me = useUser();
  const shares = useQuery({
    queryKey: ["workflow", id, "shares"],
    queryFn: () => items(api.GET("/api/workflows/{id}/shares", byId(id))),
  });
  const { data: people = [] } = useQuery(peopleQuery);
  const { mutate: share } = useMutation({
    mutationFn: async ({ user_id, access }: { user_id: string; access?: keyof typeof RIGHTS }) => {
      const params = { path: { id, user_id } };
      if (access) await api.PUT("/api/workflows/{id}/shares/{user_id}", { params, body: { access } });
      else await api.DELETE("/api/workflows/{id}/shares/{user_id}", { params });
      await shares.refetch();
    },
  });
  const present = new Set([me.id, owner?.id, ...(shares.data ?? []).map(({ user }) => user.id)]);
  const others = people.filter((person) => !present.has(person.id));
  return (
    <Dialog
      title={t("Share {{name}}", { name: name ?? id })}
      description={t("Admins see every workflow. A viewer never edits.")}
      onClose={onClose}
    >
      <Select
        aria-label={t("Add a person")}
        empty={others.length > 0 ? t("Add a person") : t("There is no one else to add")}
        options={Object.fromEntries(
          others.map((person) => [person.id, person.name ? `${person.name} (${person.email})` : person.email]),
        )}
        disabled={others.length === 0}
        value=""
        onChange={(user_id) => share({ user_id, access: "view" })}
      />
      <Loaded query={shares}>
        {(all) => (
          <ul className="mt-4 grid grid-cols-1 gap-3 empty:hidden">
            {owner && (
              <li className="flex items-center gap-2">
                <PersonLabel person={owner} />
                <span className="text-muted">{t("Owner")}</span>
              </li>
            )}
            {all.map(({ user, access }) => (
              <li key={user.id} className="flex items-center gap-1">
                <PersonLabel person={user} />
                <Select
                  className="shrink-0"
                  aria-label={t("Access of {{name}}", { name: nameOf(user) })}
                  options={RIGHTS}
                  value={access}
                  onChange={(access) => share({ user_id: user.id, access })}
                />
                <IconButton
                  icon={X}
                  label={t("Remove {{name}}", { name: nameOf(user) })}
                  onClick={() => share({ user_id: user.id })}
                />
              </li>
            ))}
          </ul>
        )}
      </Loaded>
    </Dialog>
  );
}
