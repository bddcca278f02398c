// Controls that offer what exists on the server or in the workflow.
import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { connectionsQuery, peopleQuery, workflowsQuery } from "@/api/queries";
import { useUser } from "@/features/auth/session";
import { useEditable, useEditor, useEditorState } from "@/features/editor/context";
import { t } from "@/i18n";
import { textOf } from "@/model/workflow";
import { plainOptions, Select, SuggestInput } from "@/ui/inputs";
import { Rows } from "./collections";
import type { ControlProps } from "./control";
import { useInvalid } from "./Problems";

const ROLES = ["role:admin", "role:editor", "role:viewer"];

function Suggesting({ value, onChange, path, label, suggestions }: ControlProps & { suggestions: string[] }) {
  return (
    <SuggestInput
      aria-label={label}
      aria-invalid={useInvalid(path)}
      suggestions={suggestions}
      value={textOf(value)}
      onChange={(event) => onChange(event.target.value)}
    />
  );
}

const useConnections = () => useQuery({ ...connectionsQuery, enabled: useEditable() }).data;

export function ConnectionControl(props: ControlProps) {
  return <Suggesting {...props} suggestions={useConnections()?.map(({ name }) => name) ?? []} />;
}

export function ModelControl(props: ControlProps) {
  const names = useConnections()?.map(({ name }) => name);
  const isAdmin = useUser().role === "admin";
  const [provider] = textOf(props.value).split(":");
  return (
    <>
      <Suggesting {...props} suggestions={names?.map((name) => `${name}:`) ?? []} />
      {provider && names && !names.includes(provider) && (
        <p className="text-warn text-xs">
          {t("There is no connection named {{name}} yet.", { name: provider })}{" "}
          {isAdmin ? (
            <Link to="/connections" className="link underline">
              {t("Add it")}
            </Link>
          ) : (
            t("An admin can add it.")
          )}
        </p>
      )}
    </>
  );
}

function PersonControl(props: ControlProps) {
  const { data: people = [] } = useQuery({ ...peopleQuery, enabled: useEditable() });
  return <Suggesting {...props} suggestions={[...ROLES, ...people.map(({ email }) => email)]} />;
}

export const PeopleControl = (props: ControlProps) => <Rows {...props} Item={PersonControl} blank="" />;

export function HistoryControl({ value, onChange, label }: ControlProps) {
  const names = useEditorState(({ workflow: { state } }) =>
    Object.keys(state).filter((name) => state[name]?.type === "messages"),
  );
  return (
    <Select
      aria-label={label}
      empty={t("None")}
      options={plainOptions(names)}
      value={textOf(value)}
      onChange={onChange}
    />
  );
}

export function WorkflowControl({ value, onChange, label }: ControlProps) {
  const own = useEditor().id;
  const others = useQuery(workflowsQuery).data?.filter(({ id }) => id !== own) ?? [];
  const options = Object.fromEntries(others.map(({ id, name }) => [id, name ?? id]));
  return (
    <Select
      aria-label={label}
      empty={t("Choose a workflow")}
      options={options}
      value={textOf(value)}
      onChange={onChange}
    />
  );
}
