import { queryOptions } from "@tanstack/react-query";
import { api, reply } from "@/api/client";
import { parseJson } from "@/lib/json";

export const REFRESH_MS = 3000;

/** Reads a reply that was asked for as text, so that an approver sees every digit of a large integer. */
export const exactly = async <T>(request: Promise<{ data?: string }>) => parseJson(await reply(request)) as T;

export const countQuery = queryOptions({
  queryKey: ["approvals", "count"],
  queryFn: async () => (await reply(api.GET("/api/approvals/count"))).open,
  refetchInterval: REFRESH_MS,
});
