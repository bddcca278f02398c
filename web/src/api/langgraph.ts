import { parseJson } from "@/lib/json";
import { checkedFetch } from "./client";

async function exactFetch(input: RequestInfo | URL, init?: RequestInit) {
  const response = await checkedFetch(input, init);
  return Object.assign(response, { json: async () => parseJson(await response.text()) });
}

/** The official SDK's client, signed in by the session's cookie. It is loaded on first use. */
export async function langgraph(defaultHeaders?: Record<string, string>) {
  const { Client } = await import("@langchain/langgraph-sdk/client");
  return new Client<Record<string, unknown>>({
    apiUrl: `${location.origin}/api/lg`,
    apiKey: null,
    defaultHeaders,
    callerOptions: { fetch: exactFetch, maxRetries: 0 },
  });
}
