import type { Edge as FlowEdge } from "@xyflow/react";
import { countBy } from "es-toolkit";
import { t } from "@/i18n";
import { kindOf, linkId } from "@/model/edges";
import type { Positions } from "@/model/layout";
import { type Channel, createRouter } from "@/model/routing";
import { type Edge, sourcesOf, textOf } from "@/model/workflow";
import { EDGE_KINDS, nodeLabel } from "./edgeKinds";

export type Line = FlowEdge<{ channel: Channel }>;

export const LABEL_WIDTH = 208;
const LETTER_WIDTH = 6.6;

export const expressionOf = (edge: Edge) => textOf(edge.when ?? edge.each).replace(/\bstate\./g, "");

function labelWidth(edge: Edge): number {
  const letters = (EDGE_KINDS[kindOf(edge)].word + expressionOf(edge)).length;
  return letters && Math.min(LABEL_WIDTH, letters * LETTER_WIDTH + 24);
}

/** A line for each edge, or each arm of a join, whose ends exist. */
export function toLines(edges: Edge[], positions: Positions): Line[] {
  const links = edges
    .flatMap((edge, index) => [...new Set(sourcesOf(edge))].map((from) => ({ edge, index, from })))
    .filter(({ edge, from }) => positions.has(from) && positions.has(edge.to));
  const [leaving, arriving] = [countBy(links, ({ from }) => from), countBy(links, ({ edge }) => edge.to)];
  const route = createRouter(positions);
  return links.map(({ edge, index, from }) => ({
    id: linkId({ index, from }),
    type: "line",
    zIndex: -3,
    source: from,
    target: edge.to,
    ariaLabel: t("Edge from {{from}} to {{to}}", { from: nodeLabel(from), to: nodeLabel(edge.to) }),
    data: { channel: route(from, edge.to, labelWidth(edge), (arriving[edge.to] ?? 0) > (leaving[from] ?? 0)) },
  }));
}
