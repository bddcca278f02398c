import { useQuery } from "@tanstack/react-query";
import { api, items } from "@/api/client";
import { t } from "@/i18n";
import { useDialog } from "@/ui/Dialog";
import { Section } from "@/ui/Page";
import { Prose } from "@/ui/Prose";
import { Loaded } from "@/ui/states";
import { CARD_ACTION, Card, Cards } from "./Card";
import { CreateDialog } from "./CreateDialog";

export const TEMPLATES_ID = "templates";

export function Templates() {
  const templates = useQuery({ queryKey: ["templates"], queryFn: () => items(api.GET("/api/templates")) });
  const [dialog, open] = useDialog();
  return (
    <div id={TEMPLATES_ID} className="pt-4">
      <Section title={t("Start from a template")} description={t("Each makes a copy of your own to change.")}>
        <Loaded query={templates}>
          {(all) => (
            <Cards>
              {all.map((template) => {
                const { id, source } = template;
                const name = template.name ?? id;
                const use = () =>
                  open((close) => (
                    <CreateDialog
                      title={t("Use this template")}
                      description={<Prose text={template.description ?? ""} />}
                      {...{ id, name, source }}
                      onClose={close}
                    />
                  ));
                const title = (
                  <button type="button" className={CARD_ACTION} onClick={use}>
                    {name}
                  </button>
                );
                return <Card key={id} {...template} title={title} />;
              })}
            </Cards>
          )}
        </Loaded>
        {dialog}
      </Section>
    </div>
  );
}
