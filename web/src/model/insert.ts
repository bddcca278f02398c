// Adding a node where people expect it: connected to what they had selected, and covering nothing.
import { connect, kindOf, splitEdge } from "./edges";
import { below, freePlace, type Positions, pushDown } from "./layout";
import { addNode } from "./nodes";
import { END, type Node, type Point, START, sourcesOf, type Workflow } from "./workflow";

export interface Spot {
  /** The node that leads to the new one. */
  after?: string;
  /** The edge that the new node splits. */
  within?: number;
  /** Exactly where. */
  at?: Point;
  /** Roughly where, if nothing else says. */
  near?: Point;
}

export function insertNode(workflow: Workflow, positions: Positions, node: Node, spot: Spot): string {
  const after =
    spot.after ?? (spot.within === undefined && Object.keys(workflow.nodes).length === 0 ? START : undefined);
  const within = spot.within ?? edgeToEnd(workflow, after);
  const split = workflow.edges[within];
  const target = split && positions.get(split.to);
  const above = after ?? (split && sourcesOf(split)[0]);
  let position = spot.at ?? (above ? below(positions, above) : freePlace(positions, spot.near ?? [0, 0]));
  let displaced = [END];
  if (split && target && split.to !== END) {
    position = target;
    displaced = [...positions].filter(([, [, y]]) => y >= target[1]).map(([name]) => name);
  }
  const name = addNode(workflow, node.type ?? "node", node, position);
  pushDown(workflow, displaced, position[1]);
  if (split) splitEdge(workflow, within, name);
  else if (after) connect(workflow, after, name);
  return name;
}

/** A node that only ended its branch hands that on to the node after it. */
const edgeToEnd = ({ edges }: Workflow, from?: string) =>
  edges.findIndex((edge) => edge.from === from && edge.to === END && kindOf(edge) === "always");
