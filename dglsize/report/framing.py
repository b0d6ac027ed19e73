"""What stands around the report's results: its summary, its limits, and how it was computed."""

from collections.abc import Iterator
from contextlib import suppress

from dglsize.report import controlled_findings, estimates
from dglsize.report.claims import claims
from dglsize.report.records import MissingRecordsError, Records, where
from dglsize.report.text import in_words, markdown_text, number, span

LIMITS = """\
- The reproduction of the paper rests on one split and five seeds. Its intervals cover seeds,
  backbones and datasets, not the choice of test graphs, and its claims are judged on means over
  cells.
- A verdict whose interval ends near its bound is fragile, as several on rewiring are. Another seed,
  or only another rounding, can change it.
- No network is tuned, SizeShiftReg's included. Any might do better under other settings.
- The matched test removes size as a clue, not as a shift. Large graphs also differ in their
  chemistry, and no test here tells those two apart.
- The controlled study has one backbone. Its intervals treat graphs as independent, which
  analogues are not, and hold for these datasets only. NCI1 and NCI109 share many compounds, so
  they are less than two pieces of evidence. Comparisons are not corrected for their number.
- The forest and two parts of `robust` learn from the validation graphs too; the networks only
  stop on them.
- Duplicates and salts are not removed, to stay with the paper, so a few BBBP compounds stand on
  both sides of a split.
- The fair protocol for rewiring is short, and its models are undertrained. An interval that
  contains zero is no evidence that a rewiring does nothing. `docs/rewiring.md` has that study's
  other limits."""


def summary(records: Records) -> Iterator[str]:
    table = claims(records)
    verdicts = table["verdict"].str.replace(r" \(.*", "", regex=True)
    tally = "; ".join(f"{name}, {count}" for name, count in verdicts.value_counts().items())
    yield f"We judged {len(table)} claims of the two papers. The verdicts: {tally}."
    # The next section has the verdicts under SIA's second definition.
    main = ~table["claim"].str.startswith("SIA (subgraph)")
    for verdict, title in {"holds": "These hold", "does not hold": "These do not"}.items():
        if len(found := table["claim"][main & (verdicts == verdict)]):
            yield f"**{title}:** {markdown_text('; '.join(f'“{claim}”' for claim in found))}."
    with suppress(MissingRecordsError):
        yield f"**Why.** {_causes(records)}"
    with suppress(MissingRecordsError):
        yield f"**With size controlled.** {controlled_findings.remedies(records)}"
        yield f"**What works instead.** {controlled_findings.headline(records)}"


def _causes(records: Records) -> str:
    shift = where(records["spectral_shift"], statistic="eigenvalue", distance="bin_heights")
    beaten = estimates.beaten_by_a_constant(records)
    return (
        "The distance behind the paper's numbers depends on size itself: it finds an eigenvalue "
        f"shift of {span(shift['null_percent'], unit='%')} where there is none. Gains on the large "
        f"test are in F1, at which a constant prediction beats {beaten.sum()} of our {len(beaten)} "
        "combinations of model and dataset."
    )


def limits(records: Records) -> Iterator[str]:
    yield LIMITS
    timing = records["timing_paper"]
    first = timing.iloc[0]
    store = f"{first['stored_before']} stored runs" if first["stored_before"] else "an empty store"
    parts = in_words(
        f"{number(row.minutes, 0)} for `{row.notebook}`" for row in timing.itertuples()
    )
    yield (
        f"From {store}, `make reproduce` took {number(timing['minutes'].sum(), 0)} minutes on "
        f"{first['cores']} cores ({markdown_text(first['processor'])}; device "
        f"{markdown_text(first['device'])}): {parts}."
    )
