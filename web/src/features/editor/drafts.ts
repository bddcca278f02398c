// Unsaved work lives in this browser, apart for each user, until it is saved or discarded.

export interface Saved {
  version: number;
  source: string;
}

export interface Draft {
  /** The version that the draft started from. */
  saved: Saved;
  source: string;
}

const keyOf = (userId: string, workflowId: string) => `draft:${userId}:${workflowId}`;

export function readDraft(userId: string, workflowId: string): Draft | undefined {
  return JSON.parse(localStorage.getItem(keyOf(userId, workflowId)) ?? "null") ?? undefined;
}

export const dropDraft = (userId: string, workflowId: string) => localStorage.removeItem(keyOf(userId, workflowId));

/** False if the browser has no room for it. */
export function keepDraft(userId: string, workflowId: string, { saved, source }: Draft): boolean {
  try {
    if (source === saved.source) dropDraft(userId, workflowId);
    else localStorage.setItem(keyOf(userId, workflowId), JSON.stringify({ saved, source }));
    return true;
  } catch {
    return false;
  }
}
