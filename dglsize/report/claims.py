"""All claims of both papers, with their verdicts."""

import pandas as pd

from dglsize.report.records import Records
from dglsize.report.rewiring_claims import rewiring_claims
from dglsize.report.shift_claims import shift_claims
from dglsize.report.training_claims import training_claims


def claims(records: Records) -> pd.DataFrame:
    judges = shift_claims, training_claims, rewiring_claims
    return pd.DataFrame([row for judge in judges for row in judge(records)]).fillna("")
