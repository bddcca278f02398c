"""Why a node fails. An error edge sees the name of the class as `error.type`."""


class Failure(RuntimeError):
    """`passing` is set if trying again may help: the least number of seconds to wait first."""

    def __init__(self, message: str, passing: float | None = None) -> None:
        super().__init__(message)
        self.passing = passing


class WorkflowError(Failure):
    pass


class TemplateError(Failure):
    pass


class HttpError(Failure):
    pass


class ModelError(Failure):
    pass


class OutputError(Failure):
    pass


class AgentError(Failure):
    pass


class McpError(Failure):
    pass


class EmailError(Failure):
    pass


class StoreError(Failure):
    pass
