"""The split indices published with the size-generalization paper, which only a mirror serves."""

import hashlib
import json
from dataclasses import replace
from typing import BinaryIO

from dglsize.data.dataset import Dataset
from dglsize.data.download import fetch, mirror_of
from dglsize.data.files import decode
from dglsize.data.splits import PARTS, Split, parse_split, read_split
from dglsize.errors import InputError

PUBLISHED = "published"
SHA256 = {
    "BBBP": "80fcc2f763ac02a9810fc769fd122754a849af9541de7061173043171f79c1f0",
    "BACE": "5b623226da2603fe241f2e5db9400eebbfb05f9f1f3253ff86bb8014d5c61bbb",
    "PROTEINS": "d9748ae4993c03e36814d14ba456fd9e7155daa4659aa652dfbd27f6d212b15c",
    "NCI1": "0c7bcebe7d88fd225fb2086153613a98164b04538e899c65b272479f9314f98c",
    "NCI109": "35e919306e5091ca20e01261a08d156b9238d15320366e622436b16ef476f81c",
}


def published_split(dataset: Dataset) -> Split:
    """The published split of a catalog dataset, from `splits/NAME.json` in the mirror."""
    relative = f"splits/{dataset.name}.json"
    if dataset.name not in SHA256:
        raise InputError(f"No split was published for {dataset.name}.")
    if not (source := mirror_of(relative)):
        raise InputError(f"The published split needs a DGLSIZE_MIRROR that holds {relative}.")

    def verify(file: BinaryIO) -> None:
        parts = parse_split(decode(relative, file.read()), len(dataset))
        content = json.dumps([sorted(parts[part]) for part in PARTS[:4]])
        if hashlib.sha256(content.encode()).hexdigest() != SHA256[dataset.name]:
            raise InputError("Its indices differ from the published ones.")

    return replace(read_split(fetch(relative, source, verify), dataset), name=PUBLISHED)
