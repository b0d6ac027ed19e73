"""The records of an SD file, each as its name, a SMILES and its data fields."""

import re
from collections.abc import Iterable, Iterator

from rdkit import Chem, rdBase

_FIELD = re.compile(r"^>[^<\n]*<([^>\n]*)>.*\n((?:.*\S.*\n)*)", re.MULTILINE)


def sdf_records(lines: Iterable[str], structures: bool = True) -> Iterator[dict[str, str]]:
    """Every record, broken ones too, so none shifts. Without `structures`, SMILES are blank."""
    for text in _texts(lines):
        molecule, _, fields = text.partition("M  END")
        smiles = _smiles(molecule + "M  END\n") if structures else ""
        record = {"name": text.partition("\n")[0].strip(), "smiles": smiles}
        for title, value in _FIELD.findall(fields + "\n"):
            taken = title.casefold() in ("name", "smiles")
            record[f"{title} (field)" if taken else title] = value.strip()
        yield record


def _texts(lines: Iterable[str]) -> Iterator[str]:
    record: list[str] = []
    for line in lines:
        if line.startswith("$$$$"):
            yield _from_title("".join(record))
            record = []
        else:
            record.append(line)
    if "".join(record).strip():
        yield _from_title("".join(record))


def _from_title(text: str) -> str:
    """A record from three lines before its counts line, whatever blank lines precede those."""
    lines = text.split("\n")
    counts = next((i for i, line in enumerate(lines) if re.search(r"V[23]000\s*$", line)), 3)
    return "\n".join([""] * (3 - counts) + lines[max(counts - 3, 0) :])


def _smiles(block: str) -> str:
    with rdBase.BlockLogs():
        # An impossible molecule still gets a SMILES, whose rejection then names the fault.
        molecule = Chem.MolFromMolBlock(block) or Chem.MolFromMolBlock(block, sanitize=False)
        return Chem.MolToSmiles(molecule) if molecule else ""
