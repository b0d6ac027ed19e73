"""Will a model trained on a user's small graphs hold on large ones? Public: `dglsize.audit`."""

import torch  # noqa: F401  (before SciPy, as in the workers, so that all call the same BLAS)

from dglsize.auditing.analysis import Audit, audit

__all__ = ["Audit", "audit"]
