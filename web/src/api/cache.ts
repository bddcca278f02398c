import { MutationCache, QueryClient } from "@tanstack/react-query";
import { toast } from "@/ui/toast";
import { ApiError } from "./errors";

const isRefusal = (error: Error) => error instanceof ApiError && error.status >= 400 && error.status < 500;

export const queryClient = new QueryClient({
  defaultOptions: {
    // The browser's idea of being offline says nothing about a server on this machine.
    queries: { networkMode: "always", retry: (failures, error) => failures < 2 && !isRefusal(error) },
    mutations: { networkMode: "always" },
  },
  mutationCache: new MutationCache({
    onError: (error, _variables, _result, mutation) => mutation.meta?.showsError || toast.error(error),
  }),
});

/** Reloads every query whose key starts with `queryKey`. */
export const refresh = (...queryKey: unknown[]) => queryClient.invalidateQueries({ queryKey });
