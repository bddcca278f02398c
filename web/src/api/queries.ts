// The queries that several features share.
import { queryOptions } from "@tanstack/react-query";
import { api, byId, items, reply } from "./client";

export const workflowsQuery = queryOptions({
  queryKey: ["workflows"],
  queryFn: () => items(api.GET("/api/workflows")),
});

export const workflowQuery = (id: string) =>
  queryOptions({ queryKey: ["workflow", id], queryFn: () => reply(api.GET("/api/workflows/{id}", byId(id))) });

export const versionQuery = (id: string, version: number) =>
  queryOptions({
    queryKey: ["workflow", id, "version", version],
    queryFn: () => reply(api.GET("/api/workflows/{id}/versions/{version}", { params: { path: { id, version } } })),
    staleTime: Number.POSITIVE_INFINITY,
  });

export const peopleQuery = queryOptions({
  queryKey: ["users", "people"],
  queryFn: () => items(api.GET("/api/people")),
});

export const connectionsQuery = queryOptions({
  queryKey: ["connections"],
  queryFn: () => items(api.GET("/api/connections")),
});
