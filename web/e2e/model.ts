import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";

interface ChatRequest {
  tools?: unknown[];
  messages: { role: string; content: string }[];
}

/**
 * A stand-in for an OpenAI-compatible provider. If it is offered tools, it calls `refund` and then repeats the result.
 * Otherwise it says "Hello", and holds the rest of its reply back until `finish` is called.
 */
export async function startModel() {
  let finish = () => {};
  const finished = new Promise<void>((resolve) => {
    finish = resolve;
  });
  const server = createServer(async (request, response) => {
    if (request.method === "GET") return response.end(JSON.stringify({ data: [{ id: "stand-in" }] }));
    const { tools, messages } = (await json(request)) as ChatRequest;
    const last = messages.at(-1);
    const send = (delta: object, finish_reason?: string, usage?: object) =>
      response.write(
        `data: ${JSON.stringify({ id: "reply", choices: [{ index: 0, delta, finish_reason }], usage })}\n\n`,
      );
    response.writeHead(200, { "content-type": "text/event-stream" });
    if (!tools) {
      send({ content: "Hello" });
      await finished;
      send({ content: " **there**" });
    } else if (last?.role === "tool") send({ content: `Done: ${last.content}` });
    else
      send({
        tool_calls: [
          { index: 0, id: "call", type: "function", function: { name: "refund", arguments: '{"amount": 90}' } },
        ],
      });
    send({}, tools && last?.role !== "tool" ? "tool_calls" : "stop", {
      prompt_tokens: 5,
      completion_tokens: 2,
      total_tokens: 7,
    });
    response.end("data: [DONE]\n\n");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    finish,
    stop: () => server.close().closeAllConnections(),
  };
}
