// An edge leaves downwards, moves across to a vertical channel, follows it, and moves across to its target.
import { NODE, type Positions, sizeOf } from "./layout";
import type { Point } from "./workflow";

/** Where an edge's channel is. It is measured from one end, so that it follows while a node is dragged. */
export interface Channel {
  anchor: "source" | "target";
  offset: number;
}

interface Box {
  left: number;
  right: number;
  top: number;
  bottom: number;
}

const STUB = 20;
const RADIUS = 10;
const LABEL_HEIGHT = 24;
const SIDE_STEP = 40;
const SIDE_STEPS = 24;

const overlap = (a: Box, b: Box) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;

/** Halfway along what shows of the channel. */
const labelY = (source: Point, target: Point) => (source[1] + target[1]) / 2 + (target[1] > source[1] ? STUB / 4 : 0);

/** Gives each edge, in turn, the nearest channel that crosses no node and whose label covers no other. */
export function createRouter(positions: Positions) {
  const nodes = new Map<string, Box>();
  for (const [name, [left, top]] of positions) {
    nodes.set(name, { left, top, right: left + sizeOf(name).width, bottom: top + sizeOf(name).height });
  }
  const boxes = [...nodes.values()];
  const labels: Box[] = [];
  return (from: string, to: string, labelWidth: number, fansIn: boolean): Channel => {
    const [above, below] = [nodes.get(from), nodes.get(to)] as [Box, Box];
    const source: Point = [(above.left + above.right) / 2, above.bottom];
    const target: Point = [(below.left + below.right) / 2, below.top];
    const ends = [source[1] + STUB, target[1] - STUB];
    const [top, bottom, middle] = [Math.min(...ends), Math.max(...ends), labelY(source, target)];
    const near = boxes.filter((box) => box.top < bottom && top < box.bottom);
    const labelAt = (x: number) => ({
      left: x - labelWidth / 2,
      right: x + labelWidth / 2,
      top: middle - LABEL_HEIGHT / 2,
      bottom: middle + LABEL_HEIGHT / 2,
    });
    const isFree = (x: number) =>
      !near.some((box) => overlap(box, { left: x - STUB, right: x + STUB, top, bottom }) || overlap(box, labelAt(x))) &&
      !labels.some((label) => overlap(label, labelAt(x)));

    const anchors = fansIn ? (["source", "target"] as const) : (["target", "source"] as const);
    const candidates: Channel[] = anchors.map((anchor) => ({ anchor, offset: 0 }));
    for (let step = 1; step <= SIDE_STEPS; step++) {
      candidates.push(
        { anchor: anchors[0], offset: step * SIDE_STEP },
        { anchor: anchors[0], offset: -step * SIDE_STEP },
      );
    }
    const channel =
      candidates.find((candidate) => isFree(channelX(source, target, candidate))) ?? (candidates[0] as Channel);
    if (labelWidth > 0) labels.push(labelAt(channelX(source, target, channel)));
    return channel;
  };
}

const channelX = (source: Point, target: Point, { anchor, offset }: Channel) =>
  (anchor === "source" ? source : target)[0] + offset;

/** An edge's SVG path, and the place of its label. */
export function drawEdge(source: Point, target: Point, channel: Channel): { path: string; label: Point } {
  const gap = target[1] - source[1];
  const stub = gap > 0 ? Math.min(STUB, gap / 2) : STUB;
  // A drag can turn an edge upwards, and then its channel would run through its own node.
  const x = channelX(source, target, channel) + (gap <= 0 && channel.offset === 0 ? NODE.width / 2 + STUB : 0);
  const [low, high] = [source[1] + stub, target[1] - stub];
  const points: Point[] = [source, [source[0], low], [x, low], [x, high], [target[0], high], target];
  return { path: rounded(points), label: [x, labelY(source, target)] };
}

const distance = (a: Point, b: Point) => Math.hypot(a[0] - b[0], a[1] - b[1]);

function rounded(all: Point[]): string {
  const points = all.filter((point, index) => index === 0 || distance(point, all[index - 1] as Point) > 0);
  const towards = (from: Point, to: Point) => {
    const share = Math.min(RADIUS / distance(from, to), 0.5);
    return [from[0] + (to[0] - from[0]) * share, from[1] + (to[1] - from[1]) * share];
  };
  const corners = points
    .slice(1, -1)
    .map(
      (corner, index) =>
        `L${towards(corner, points[index] as Point)} Q${corner} ${towards(corner, points[index + 2] as Point)}`,
    );
  return `M${points[0]} ${corners.join(" ")} L${points.at(-1)}`;
}
