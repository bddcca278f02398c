import { createContext, use } from "react";
import { useStore } from "zustand";
import { useShallow } from "zustand/shallow";
import type { RunSession, RunState } from "./session";

export const RunContext = createContext<RunSession | null>(null);

export const useRun = () => use(RunContext) as RunSession;

export function useRunState<T>(selector: (state: RunState) => T): T {
  return useStore(useRun().store, useShallow(selector));
}
