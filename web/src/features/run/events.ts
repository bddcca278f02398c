// Folds a run's stream into the same checkpoints that its history will have.

import { contentText } from "@/features/values/messages";
import { dataOf, listOf, textOf } from "@/model/workflow";
import { type Checkpoint, type Tree, toCheckpoint, toTask } from "./checkpoints";

export interface Progress {
  tree: Tree;
  head?: string;
  /** The replies that are being written, by message id. */
  replies: Record<string, { node: string; text: string }>;
  emitted: unknown[];
  error?: string;
}

export interface StreamEvent {
  event: string;
  data: unknown;
}

export function applyEvents(before: Progress, events: StreamEvent[]): Progress {
  const tree = new Map(before.tree);
  let { head, error } = before;
  let replies = { ...before.replies };
  const emitted = [...before.emitted];
  for (const { event, data } of events) {
    if (event === "checkpoints") {
      const checkpoint = toCheckpoint(data);
      // A resumed run sends its checkpoint again, without the results that it already has.
      if (!tree.has(checkpoint.id)) tree.set(checkpoint.id, checkpoint);
      head = checkpoint.id;
      replies = {};
    } else if (event === "tasks" && "result" in dataOf(data) && head && tree.has(head)) {
      const finished = toTask(data);
      const checkpoint = tree.get(head) as Checkpoint;
      if (finished.questions.length > 0) finished.result = undefined;
      tree.set(head, {
        ...checkpoint,
        tasks: checkpoint.tasks.map((task) => (task.id === finished.id ? finished : task)),
      });
    } else if (event === "messages") {
      const [chunk, metadata] = listOf(data).map(dataOf);
      const id = textOf(chunk?.id);
      const text = (replies[id]?.text ?? "") + contentText(chunk?.content);
      if (text && /^ai/i.test(textOf(chunk?.type))) replies[id] = { node: textOf(metadata?.langgraph_node), text };
    } else if (event === "custom") emitted.push(data);
    else if (event === "error") error = textOf(dataOf(data).message);
  }
  return { tree, head, replies, emitted, error };
}
