import { NODE } from "@/model/layout";

interface Ends {
  sourceX: number;
  sourceY: number;
  targetX: number;
  targetY: number;
}

const LANE = 28;
const CLEARANCE = 24;
const RADIUS = 12;

/** An edge's SVG path and the place of its label. `lane` keeps edges between the same nodes apart. */
export function route({ sourceX, sourceY, targetX, targetY }: Ends, lane: number): [string, number, number] {
  const middleY = (sourceY + targetY) / 2;
  if (targetY > sourceY) {
    const bend = Math.max((targetY - sourceY) / 2, CLEARANCE);
    const aside = lane * LANE * 4;
    const path = `M${sourceX},${sourceY} C${sourceX + aside},${sourceY + bend} ${targetX + aside},${targetY - bend} ${targetX},${targetY}`;
    return [path, (sourceX + targetX) / 2 + aside * 0.75, middleY + lane * LANE * 0.8];
  }
  // An edge that leads back up passes between its nodes if there is room, or else around both.
  const apart = Math.abs(sourceX - targetX) > NODE.width + CLEARANCE;
  const x = lane * LANE + (apart ? (sourceX + targetX) / 2 : Math.max(sourceX, targetX) + NODE.width / 2 + 2 * LANE);
  const [low, high] = [sourceY + CLEARANCE, targetY - CLEARANCE];
  const [out, back] = [Math.sign(x - sourceX) * RADIUS, Math.sign(targetX - x) * RADIUS];
  const path = [
    `M${sourceX},${sourceY} V${low - RADIUS} q0,${RADIUS} ${out},${RADIUS}`,
    `H${x - out} q${out},0 ${out},${-RADIUS}`,
    `V${high + RADIUS} q0,${-RADIUS} ${back},${-RADIUS}`,
    `H${targetX - back} q${back},0 ${back},${RADIUS} V${targetY}`,
  ];
  return [path.join(" "), x, middleY + lane * LANE];
}
