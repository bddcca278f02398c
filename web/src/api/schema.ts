// Provisional: replaced by the output of openapi-typescript.
type S = components["schemas"];
type Op<Reply, Body = never, Path = never, Query = never> = {
  parameters: { query?: Query; header?: never; cookie?: never } & ([Path] extends [never] ? { path?: never } : { path: Path });
  responses: { 200: { headers: Record<string, unknown>; content: { "application/json": Reply } } };
} & ([Body] extends [never] ? { requestBody?: never } : { requestBody: { content: { "application/json": Body } } });
type Id = { id: string };
type Src = { source: string };
type List<T> = { items: T[] };
export interface components {
  schemas: {
    Role: "admin" | "editor" | "viewer";
    Access: "view" | "edit" | "own";
    User: S["Person"] & { role: S["Role"]; disabled: boolean; has_password: boolean; created_at: string };
    Person: { id: string; email: string; name: string };
    Session: { user: S["User"] | null; needs_setup: boolean; version: string };
    LinkInfo: { kind: "setup" | "invitation" | "reset"; email: string | null; name: string | null };
    UserLink: { user: S["User"]; secret: string; expires_at: string };
    Diagnostic: { line: number; column: number; severity: "error" | "warning"; message: string; path: string };
    WorkflowSummary: { id: string; name: string | null; description: string | null; version: number; updated_at: string; owner: S["Person"] | null; access: S["Access"]; node_types: string[]; node_count: number };
    WorkflowDetail: S["WorkflowSummary"] & Src;
    WorkflowUsage: { versions: number; threads: number; runs: number; tokens: number; crons: number; called_by: string[] };
    VersionSummary: { version: number; created_at: string; author: S["Person"] | null; note: string | null };
    Version: S["VersionSummary"] & Src & { draft: boolean };
    TestResult: { name: string; passed: boolean; failures: string[]; duration_ms: number };
    WorkflowTemplate: { id: string; name: string | null; description: string | null; node_types: string[]; source: string };
    Share: { user: S["Person"]; access: "view" | "edit" };
    Token: { id: string; name: string; prefix: string; created_at: string; last_used_at: string | null };
    NewToken: S["Token"] & { secret: string };
    RunStatus: "pending" | "running" | "success" | "waiting" | "error" | "cancelled";
    CallerKind: "user" | "token" | "end_user" | "cron";
    RunSummary: { run_id: string; thread_id: string; threadless: boolean; status: S["RunStatus"]; version: number; draft: boolean; caller: { kind: S["CallerKind"]; name: string | null }; created_at: string; duration_ms: number | null; error: string | null };
    ConnectionInfo: { name: string; kind: string; source: "stored" | "environment"; settings?: Record<string, unknown> | null; secrets?: string[] | null; error?: string | null; updated_at?: string | null };
    ExportedProject: { files: { path: string; content: string }[]; graph_file: string; nodes: { node: string; first_line: number; last_line: number }[] };
    ActivityBucket: { start: string; runs: number; failures: number; mean_duration_ms: number | null };
  };
}
export interface paths {
  "/api/connections": { get: Op<List<S["ConnectionInfo"]>> };
  "/api/connections/schema": { get: Op<unknown> };
  "/api/connections/{name}": { put: Op<S["ConnectionInfo"], Record<string, unknown>, { name: string }>; delete: Op<undefined, never, { name: string }> };
  "/api/connections/{name}/test": { post: Op<{ ok: boolean; message: string }, never, { name: string }> };
  "/api/workflows/{id}/export": { post: Op<S["ExportedProject"], Src, Id> };
  "/api/session": { get: Op<S["Session"]>; post: Op<S["Session"], { email: string; password: string }>; delete: Op<undefined> };
  "/api/me": { patch: Op<S["User"], { name?: string; current_password?: string; new_password?: string }> };
  "/api/links/inspect": { post: Op<S["LinkInfo"], { secret: string }> };
  "/api/links/accept": { post: Op<S["Session"], { secret: string; password: string; name?: string; email?: string }> };
  "/api/users": { get: Op<List<S["User"]>>; post: Op<S["UserLink"], { email: string; name?: string; role: S["Role"] }> };
  "/api/people": { get: Op<List<S["Person"]>> };
  "/api/users/{id}": { patch: Op<S["User"], { role?: S["Role"]; disabled?: boolean }, Id> };
  "/api/users/{id}/reset": { post: Op<S["UserLink"], never, Id> };
  "/api/workflows": { get: Op<List<S["WorkflowSummary"]>>; post: Op<S["WorkflowDetail"], Src> };
  "/api/workflows/{id}": { get: Op<S["WorkflowDetail"], never, Id>; put: Op<S["WorkflowDetail"], Src & { base_version: number; note?: string }, Id>; delete: Op<undefined, never, Id> };
  "/api/workflows/{id}/usage": { get: Op<S["WorkflowUsage"], never, Id> };
  "/api/validate": { post: Op<{ diagnostics: S["Diagnostic"][] }, Src> };
  "/api/workflows/{id}/versions": { get: Op<List<S["VersionSummary"]>, never, Id, { before?: number; limit?: number }> };
  "/api/workflows/{id}/versions/{version}": { get: Op<S["Version"], never, Id & { version: number }> };
  "/api/workflows/{id}/drafts": { post: Op<{ assistant_id: string; version: number }, Src, Id> };
  "/api/workflows/{id}/tests": { post: Op<List<S["TestResult"]>, Src, Id> };
  "/api/templates": { get: Op<List<S["WorkflowTemplate"]>> };
  "/api/workflows/{id}/shares": { get: Op<List<S["Share"]>, never, Id> };
  "/api/workflows/{id}/shares/{user_id}": { put: Op<S["Share"], { access: "view" | "edit" }, Id & { user_id: string }>; delete: Op<undefined, never, Id & { user_id: string }> };
  "/api/workflows/{id}/tokens": { get: Op<List<S["Token"]>, never, Id>; post: Op<S["NewToken"], { name: string }, Id> };
  "/api/tokens": { get: Op<List<S["Token"]>>; post: Op<S["NewToken"], { name: string }> };
  "/api/tokens/{token_id}": { delete: Op<undefined, never, { token_id: string }> };
  "/api/workflows/{id}/runs": { get: Op<{ items: S["RunSummary"][]; next_cursor: string | null }, never, Id, { status?: S["RunStatus"]; caller?: S["CallerKind"]; since?: string; until?: string; cursor?: string; limit?: number }> };
  "/api/workflows/{id}/runs/{run_id}": { get: Op<S["RunSummary"], never, Id & { run_id: string }> };
  "/api/workflows/{id}/activity": { get: Op<List<S["ActivityBucket"]>, never, Id, { since: string; bucket_seconds: number }> };
}
