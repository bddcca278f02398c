import { t } from "@/i18n";

const LABELS: Record<string, string> = {
  after: t("After"),
  answer: t("Answer on expiry"),
  answers: t("Answers"),
  approval: t("Approval"),
  approvers: t("Approvers"),
  arguments: t("Arguments"),
  attempts: t("Attempts"),
  backoff_seconds: t("First pause, in seconds"),
  body: t("Body"),
  channels: t("Channels"),
  choices: t("Choices"),
  connection: t("Connection"),
  context: t("Context"),
  deadline: t("Deadline"),
  description: t("Description"),
  details: t("Details"),
  emit: t("Emit"),
  escalate: t("Escalate"),
  expect: t("Expect"),
  filter: t("Filter"),
  form: t("Form"),
  headers: t("Headers"),
  history: t("Conversation"),
  input: t("Input"),
  json: t("JSON body"),
  key: t("Key"),
  limit: t("Limit"),
  max_tokens: t("Most tokens"),
  max_turns: t("Most turns"),
  mcp: t("MCP server"),
  message: t("Message"),
  method: t("Method"),
  mock: t("Mocks"),
  model: t("Model"),
  multitask_strategy: t("When a thread is busy"),
  name: t("Name"),
  namespace: t("Namespace"),
  node: t("Action"),
  only: t("Only these tools"),
  op: t("Operation"),
  parameters: t("Parameters"),
  prompt: t("Prompt"),
  query: t("Query"),
  question: t("Question"),
  remind_every: t("Remind every"),
  retry: t("Retry"),
  returns: t("Returns"),
  schema: t("Structured output"),
  scope: t("Scope"),
  seconds: t("Seconds"),
  source: t("Python"),
  subject: t("Subject"),
  system: t("Instructions"),
  temperature: t("Temperature"),
  timeout_seconds: t("Timeout, in seconds"),
  to: t("To"),
  tool: t("Tool"),
  tools: t("Tools"),
  update: t("Write to the state"),
  url: t("URL"),
  value: t("Value"),
  workflow: t("Workflow"),
};

export const labelOf = (key: string) => LABELS[key] ?? key;

/** The settings that wait under "More settings" until they are used. */
export const RARE = new Set(
  "emit retry timeout_seconds temperature max_tokens max_turns schema details form approvers channels deadline headers scope filter limit returns context multitask_strategy".split(
    " ",
  ),
);

/** What a template most likely makes, where the schema allows anything. */
export const EXPECTED_TYPES: Record<string, string> = {
  seconds: "number",
  temperature: "number",
  max_tokens: "integer",
  limit: "integer",
  choices: "array",
  namespace: "array",
  headers: "object",
  form: "object",
  json: "object",
  arguments: "object",
  value: "object",
  filter: "object",
};

/** The settings that are usually several lines long. */
export const LONG = new Set(["system", "prompt", "body", "question"]);
