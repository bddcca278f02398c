import { langgraph } from "@/api/langgraph";

/** The store that a workflow's tokens see, or without an id the user's own. */
export const storeOf = async (workflowId: string) =>
  (await langgraph(workflowId ? { "X-Workflow-Store": workflowId } : undefined)).store;

/** A label cannot hold a dot, so dots can join them. */
export const joinLabels = (namespace: string[]) => namespace.join(".");
export const splitLabels = (text: string) => (text === "" ? [] : text.split("."));
