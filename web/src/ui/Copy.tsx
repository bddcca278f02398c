import copy from "copy-to-clipboard";
import { Check, Copy } from "lucide-react";
import { useState } from "react";
import { t } from "@/i18n";
import { IconButton } from "./Button";
import { Input } from "./inputs";

export function CopyButton({ text }: { text: string }) {
  const [copied, setCopied] = useState(false);
  // `navigator.clipboard` is missing on a server that is reached over plain HTTP; the library copes with that.
  const onClick = async () => {
    setCopied(await copy(text));
    setTimeout(setCopied, 1500, false);
  };
  return <IconButton icon={copied ? Check : Copy} label={copied ? t("Copied") : t("Copy")} onClick={onClick} />;
}

export function CopyField({ label, text }: { label: string; text: string }) {
  return (
    <div className="flex gap-1">
      <Input
        readOnly
        aria-label={label}
        value={text}
        className="font-mono text-xs"
        onFocus={(e) => e.target.select()}
      />
      <CopyButton text={text} />
    </div>
  );
}
