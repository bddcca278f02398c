import { Link } from "@tanstack/react-router";
import { Compass } from "lucide-react";
import { t } from "@/i18n";
import { buttonClass } from "@/ui/Button";
import { Title } from "@/ui/Page";
import { Empty } from "@/ui/states";

export function NotFound() {
  const home = (
    <Link to="/workflows" className={buttonClass()}>
      {t("Go to the workflows")}
    </Link>
  );
  return (
    <div className="flex h-full">
      <Title>{t("There is no such page")}</Title>
      <Empty icon={Compass} title={t("There is no such page")} action={home} />
    </div>
  );
}
