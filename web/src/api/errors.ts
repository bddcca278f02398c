import { t } from "@/i18n";

/** The errors that people meet in ordinary use, in their language. Others keep the server's words. */
const EXPLANATIONS: Record<string, string> = {
  AUTH_INVALID_CREDENTIALS: t("The email or the password is wrong."),
  RATE_LIMITED: t("Too many attempts. Wait a minute, then try again."),
  WRONG_PASSWORD: t("The current password is wrong."),
  LINK_INVALID: t("This link has been used or has expired. Ask an admin for a new one."),
  APPROVAL_LINK_INVALID: t("It has expired or is incomplete. Sign in to answer in the inbox."),
  APPROVAL_NOT_FOUND: t("This question has been deleted, or it is not yours to see."),
  USER_EXISTS: t("There is already a user with this email."),
  LAST_ADMIN: t("There must be at least one admin."),
  WORKFLOW_EXISTS: t("A workflow with this ID exists already. Choose another ID."),
  WORKFLOW_NOT_FOUND: t("This workflow does not exist, or it is not shared with you."),
  UNREACHABLE: t("The server cannot be reached. Check your connection."),
};

export class ApiError extends Error {
  constructor(
    readonly status: number,
    readonly code: string,
    message: string,
    readonly details?: unknown,
  ) {
    super(EXPLANATIONS[code] ?? message.charAt(0).toUpperCase() + message.slice(1));
  }
}

export const hasCode = (error: unknown, code: string): error is ApiError =>
  error instanceof ApiError && error.code === code;

export const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));
