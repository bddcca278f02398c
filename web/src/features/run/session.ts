import type { Client, RunsInvokePayload, StreamMode } from "@langchain/langgraph-sdk";
import { throttle } from "es-toolkit";
import { createStore, type StoreApi } from "zustand";
import { messageOf } from "@/api/errors";
import { langgraph } from "@/api/langgraph";
import { type Data, forJson } from "@/lib/json";
import { newestOf, tipOf, toCheckpoint } from "./checkpoints";
import { applyEvents, type Progress, type StreamEvent } from "./events";
import { type Trace, traceOf } from "./trace";

export interface RunState extends Progress {
  threadId?: string;
  runId?: string;
  running: boolean;

  breakpoints: string[];
  trace: Trace;
}

type Payload = Pick<RunsInvokePayload, "input" | "context" | "command" | "checkpointId" | "interruptBefore">;

const PAGE = 200;
const REDRAW_MS = 40;
const STREAM_MODES: StreamMode[] = ["checkpoints", "tasks", "messages-tuple", "custom"];
const EMPTY = {
  tree: new Map(),
  head: undefined,
  replies: {},
  emitted: [],
  error: undefined,
  running: false,
};

/** One thread as the studio runs and watches it. Runs belong to the server: leaving only stops the watching. */
export class RunSession {
  readonly store: StoreApi<RunState> = createStore<RunState>(() => ({
    ...EMPTY,
    breakpoints: [],
    trace: traceOf(new Map(), undefined, false),
  }));
  #watching = new AbortController();

  constructor(readonly workflowId: string) {}

  get state() {
    return this.store.getState();
  }

  /** Leaves the thread. The next run makes a new one. */
  reset() {
    this.#watching.abort();
    this.#watching = new AbortController();
    this.#set({ ...EMPTY, threadId: undefined, runId: undefined });
  }

  /** Shows a thread: as `runId` left it with its `error`, or else as it is now. A run that is under way is followed. */
  async open(threadId: string, runId?: string, error?: string) {
    this.reset();
    this.#set({ threadId, error });
    await this.#attempt(async (client, signal) => {
      const runs = runId
        ? [await client.runs.get(threadId, runId, { signal })]
        : await client.runs.list(threadId, { signal });
      const active = runs.findLast(({ status }) => status === "running" || status === "pending");
      await this.#load(client, signal, active ? undefined : runId);
      if (!active) return;
      this.#set({ running: true, runId: active.run_id });
      await this.#follow(
        client,
        signal,
        client.runs.joinStream(threadId, active.run_id, { signal, lastEventId: "-1" }),
      );
    });
  }

  /** New input. `assistant` gives the id to run with, which may be a draft's. */
  start(assistant: () => Promise<string>, input: Data, context: Data, step = false) {
    return this.#run(
      { input: forJson(input), context: forJson(context), ...this.#position(), ...(step && { interruptBefore: "*" }) },
      assistant,
    );
  }

  answer = (questionId: string, answer: unknown) =>
    this.#run({ command: { resume: { [questionId]: answer } }, ...this.#position() });

  /** Goes on from a breakpoint, a stop or a failed node. */
  resume = (step = false) => this.#run({ ...this.#position(), ...(step && { interruptBefore: "*" }) });

  /** Runs again from a checkpoint, as a new branch, after writing `values` to it. */
  async fork(checkpointId: string, values: Data = {}) {
    if (Object.keys(values).length === 0) return void this.#run({ checkpointId });
    const client = await langgraph();
    await client.threads.updateState(this.state.threadId as string, { values: forJson(values), checkpointId });
    await this.#load(client, this.#watching.signal);
    void this.resume();
  }

  async stop() {
    const { threadId, runId } = this.state;
    if (threadId && runId) await (await langgraph()).runs.cancel(threadId, runId, true);
  }

  showBranch = (checkpointId: string) => this.#set({ head: tipOf(this.state.tree, checkpointId), error: undefined });

  toggleBreakpoint(node: string) {
    const { breakpoints } = this.state;
    this.store.setState({
      breakpoints: breakpoints.includes(node) ? breakpoints.filter((name) => name !== node) : [...breakpoints, node],
    });
  }

  async loadOlder() {
    const { threadId = "", tree } = this.state;
    const before = { configurable: { checkpoint_id: [...tree.keys()][0] } };
    const older = await (await langgraph()).threads.getHistory(threadId, { limit: PAGE, before });
    if (threadId === this.state.threadId) this.#set({ tree: new Map([...toTree(older), ...this.state.tree]) });
  }

  /** Naming the newest checkpoint would replay it rather than go on from it. */
  #position(): Payload {
    const { head, tree } = this.state;
    return head === newestOf(tree) ? {} : { checkpointId: head };
  }

  /** Whether the server took the run. */
  async #run(payload: Payload, assistant = async () => this.workflowId): Promise<boolean> {
    if (this.state.running) return false;
    this.#set({ running: true, runId: undefined, error: undefined, emitted: [] });
    await this.#attempt(async (client, signal) => {
      const assistantId = await assistant();
      const threadId = this.state.threadId ?? (await client.threads.create({ signal })).thread_id;
      const { breakpoints } = this.state;
      this.#set({ threadId });
      const stream = client.runs.stream(threadId, assistantId, {
        interruptBefore: breakpoints.length > 0 ? breakpoints : undefined,
        ...payload,
        streamMode: STREAM_MODES,
        streamResumable: true,
        onDisconnect: "continue",
        signal,
        onRunCreated: ({ run_id }) => this.#set({ runId: run_id }),
      });
      await this.#follow(client, signal, stream);
    });
    return this.state.runId !== undefined || this.state.error === undefined;
  }

  async #follow(client: Client<Data>, signal: AbortSignal, stream: AsyncIterable<StreamEvent>) {
    // A run can take thousands of steps a second, so events are drawn in batches.
    const waiting: StreamEvent[] = [];
    const draw = throttle(() => this.#set(applyEvents(this.state, waiting.splice(0))), REDRAW_MS, { signal });
    for await (const event of stream) {
      waiting.push(event);
      draw();
    }
    draw.flush();
    await this.#load(client, signal);
  }

  async #load(client: Client<Data>, signal: AbortSignal, runId?: string) {
    const threadId = this.state.threadId as string;
    const [end] = runId
      ? await client.threads.getHistory(threadId, { limit: 1, metadata: { run_id: runId }, signal })
      : [];
    const before = end && { configurable: { checkpoint_id: end.checkpoint.checkpoint_id } };
    const states = await client.threads.getHistory(threadId, { limit: PAGE, before, signal });
    const loaded = [...toTree(end ? [end, ...states] : states)];
    // Ids sort by time. What is older than this page stays, so that a long run keeps the steps that were streamed.
    const older = [...this.state.tree].filter(([id]) => id < (loaded[0]?.[0] ?? ""));
    const tree = new Map([...older, ...loaded]);
    this.#set({ tree, head: newestOf(tree), replies: {} });
  }

  async #attempt(work: (client: Client<Data>, signal: AbortSignal) => Promise<void>) {
    const { signal } = this.#watching;
    try {
      await work(await langgraph(), signal);
    } catch (error) {
      if (!signal.aborted) this.#set({ error: messageOf(error) });
    }
    if (!signal.aborted) this.#set({ running: false });
  }

  #set(changes: Partial<RunState>) {
    const next = { ...this.state, ...changes };
    const same = (["tree", "head", "running"] as const).every((key) => next[key] === this.state[key]);
    this.store.setState({ ...next, trace: same ? next.trace : traceOf(next.tree, next.head, next.running) });
  }
}

const toTree = (newestFirst: unknown[]) =>
  new Map(
    newestFirst
      .map(toCheckpoint)
      .reverse()
      .map((checkpoint) => [checkpoint.id, checkpoint]),
  );
