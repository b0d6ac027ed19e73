"""Will a model trained on a user's small graphs hold on large ones? Public: `dglsize.audit`."""

from dglsize.auditing.analysis import Audit, audit

__all__ = ["Audit", "audit"]
