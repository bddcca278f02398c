import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { CodeXml, Download } from "lucide-react";
import { useState } from "react";
import { api, byId, reply } from "@/api/client";
import { hasCode } from "@/api/errors";
import { Code } from "@/code/Code";
import { useEditor, useEditorState } from "@/features/editor/context";
import { t } from "@/i18n";
import { useDebounced } from "@/lib/useDebounced";
import { buttonClass } from "@/ui/Button";
import { CopyButton } from "@/ui/Copy";
import { plainOptions, Select } from "@/ui/inputs";
import { Empty, Loaded } from "@/ui/states";

/** The draft as a LangGraph project, with the selected node's function highlighted. */
export function CodeView() {
  const editor = useEditor();
  const { id } = editor;
  const source = useDebounced(useEditorState((state) => state.source));
  const [node, version] = useEditorState(({ selection, saved }) => [selection.nodes[0], saved.version] as const);
  const [chosen, setChosen] = useState<string>();
  const project = useQuery({
    queryKey: ["export", id, source],
    queryFn: ({ signal }) => reply(api.POST("/api/workflows/{id}/export", { ...byId(id), body: { source }, signal })),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  return (
    <div className="flex h-full flex-col bg-surface">
      {hasCode(project.error, "WORKFLOW_INVALID") ? (
        <Empty icon={CodeXml} title={t("Fix the workflow's errors to see its code.")} />
      ) : (
        <Loaded query={project}>
          {({ files, graph_file, nodes }) => {
            const { path = "", content = "" } = files.find((file) => file.path === (chosen ?? graph_file)) ?? {};
            const lines = path === graph_file ? nodes.find((found) => found.node === node) : undefined;
            return (
              <>
                <div className="flex flex-wrap items-center gap-2 border-b p-2">
                  <Select
                    aria-label={t("File")}
                    options={plainOptions(files.map((file) => file.path))}
                    value={path}
                    onChange={setChosen}
                  />
                  {path === graph_file && (
                    <Select
                      aria-label={t("Node")}
                      empty={t("Go to a node")}
                      options={plainOptions(nodes.map((found) => found.node))}
                      value={lines?.node ?? ""}
                      onChange={(name) => editor.select({ nodes: name ? [name] : [] })}
                    />
                  )}
                  <div className="grow" />
                  <CopyButton text={content} />
                  <a href={`/api/workflows/${id}/export.zip`} download className={buttonClass()}>
                    <Download />
                    {t("LangGraph project, version {{version}}", { version })}
                  </a>
                </div>
                <Code
                  key={path}
                  numbered
                  className="grow"
                  language={path.endsWith(".py") ? "python" : "text"}
                  label={path}
                  value={content}
                  marked={lines && [lines.first_line, lines.last_line]}
                />
              </>
            );
          }}
        </Loaded>
      )}
    </div>
  );
}
