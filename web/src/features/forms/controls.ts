// Which control edits which part of the schema.
import type { ComponentType } from "react";
import { resolve, type Schema } from "@/model/schema";
import { ListControl, PairsControl } from "./collections";
import type { ControlProps } from "./control";
import { FieldsControl } from "./FieldsControl";
import { NodeControl } from "./NodeForm";
import { ConnectionControl, HistoryControl, ModelControl, PeopleControl, WorkflowControl } from "./pickers";
import { GroupControl } from "./SchemaForm";
import {
  ChoiceControl,
  ExpressionControl,
  NumberControl,
  PythonControl,
  TemplateText,
  TextControl,
  YamlControl,
} from "./scalars";
import { TemplateControl } from "./TemplateControl";
import { ApprovalControl, ToolsControl } from "./ToolsControl";
import { UpdateControl } from "./UpdateControl";

interface Choice {
  Control: ComponentType<ControlProps>;
  /** Whether its parts show their own problems. */
  composite?: boolean;
}

export function controlFor(key: string, schema: Schema): Choice {
  // Forms hold controls and controls hold forms, so these tables cannot be made as the modules load.
  const byKey: Record<string, Choice> = {
    approval: { Control: ApprovalControl, composite: true },
    approvers: { Control: PeopleControl },
    connection: { Control: ConnectionControl },
    history: { Control: HistoryControl },
    mcp: { Control: ConnectionControl },
    model: { Control: ModelControl },
    node: { Control: NodeControl, composite: true },
    source: { Control: PythonControl },
    tools: { Control: ToolsControl, composite: true },
    update: { Control: UpdateControl, composite: true },
    workflow: { Control: WorkflowControl },
  };
  const byDefinition: Record<string, Choice> = {
    Template: { Control: TemplateControl },
    UrlTemplate: { Control: TemplateText },
    Expression: { Control: ExpressionControl },
  };
  return byKey[key] ?? byDefinition[schema.name ?? ""] ?? byType(schema);
}

function byType(schema: Schema): Choice {
  if (schema.enum) return { Control: ChoiceControl };
  if (schema.properties) return { Control: GroupControl, composite: true };
  if (schema.type === "string") return { Control: TextControl };
  if (schema.type === "number" || schema.type === "integer") return { Control: NumberControl };
  if (schema.type === "array") return { Control: ListControl, composite: true };
  const member =
    typeof schema.additionalProperties === "object" ? resolve(schema.additionalProperties).name : undefined;
  if (member === "Field") return { Control: FieldsControl, composite: true };
  return { Control: member === "Template" ? PairsControl : YamlControl };
}
