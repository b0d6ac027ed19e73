"""From records to figures, tables and verdicts. Internal: the notebooks are the way in."""
