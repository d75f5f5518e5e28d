class GateError(Exception):
    """The gate gave no decision. Nothing runs, and no result is shown, without one."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class Refused(Exception):
    """The gate refused a call. The text is meant for the agent."""

    def __init__(self, by: str, reason: str) -> None:
        super().__init__(by, reason)
        self.by = by
        self.reason = reason

    def __str__(self) -> str:
        return f"Refused by {self.by}: {self.reason}."


class ToolFailed(Exception):
    """Stands in for the error of a tool whose results are screened, since that error may quote a hidden field."""
