import { queryOptions } from "@tanstack/react-query";
import { api, items } from "@/api/client";

export const byName = (name: string) => ({ params: { path: { name } } });

export const failuresQuery = queryOptions({
  queryKey: ["failed deliveries"],
  queryFn: () => items(api.GET("/api/failed-deliveries")),
  refetchInterval: 10_000,
});
