"""Trained seeds as one model, and its file."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path

import dgl
import numpy as np
import torch

import dglsize
from dglsize.data.features import ATOMS, Featurizer
from dglsize.data.files import open_zip
from dglsize.errors import InputError
from dglsize.nn.classifier import GraphModel
from dglsize.nn.packed import Packed
from dglsize.robust.blend import blend
from dglsize.robust.count_models import CountModels
from dglsize.robust.node_features import categorical, categorical_width
from dglsize.storage import atomic_write
from dglsize.studies.robust import NETWORKS, is_robust
from dglsize.studies.strategies import BuiltInStrategy, built_in_strategy
from dglsize.training.hardware import one_thread
from dglsize.training.trainer import predict

FORMAT, FORMAT_VERSION = "dglsize model", 1


@dataclass(frozen=True, eq=False)
class Ensemble:
    """The weights of each seed, and all that it takes to apply them to new graphs.

    A robust model also has `counts`, and each seed's weights are those of several networks.
    """

    backbone: str
    strategy: BuiltInStrategy
    classes: tuple[str, ...]
    featurizer: Featurizer
    training_sizes: tuple[int, int]
    weights: list[dict[str, np.ndarray]]
    counts: CountModels | None = None

    @cached_property
    def members(self) -> list[list[GraphModel]]:
        """Each seed's networks."""
        width, strategies = self.featurizer.width, {"": self.strategy}
        if self.counts:
            width = categorical_width(width, self.featurizer.features == ATOMS)
            strategies = {f"{name}.": strategy for name, strategy in NETWORKS.items()}

        def network(prefix: str, weights: dict[str, np.ndarray]) -> GraphModel:
            with torch.random.fork_rng([]):
                model = strategies[prefix].model(self.backbone, width, len(self.classes))
            own = (name for name in weights if name.startswith(prefix))
            model.load_state_dict({n.removeprefix(prefix): torch.tensor(weights[n]) for n in own})
            return model

        return [[network(prefix, weights) for prefix in strategies] for weights in self.weights]

    def probabilities(self, graph: dgl.DGLGraph) -> np.ndarray:
        """The seeds' mean [graphs, classes], for a batch that went through the featurizer."""
        with one_thread():
            if not self.counts:
                return np.mean(self._by_seed(graph), axis=0)
            scores = self.counts.centred_scores(graph)
            by_seed = self._by_seed(categorical(graph, self.featurizer.features == ATOMS))
            centred = (each + w["offset"] for each, w in zip(by_seed, self.weights, strict=True))
            return np.mean([blend(scores | {"networks": each}) for each in centred], axis=0)

    def _by_seed(self, graph: dgl.DGLGraph) -> np.ndarray:
        data = Packed.of(self.strategy.prepared(graph, self.backbone))
        graphs = np.arange(graph.batch_size)
        return np.mean([[predict(m, data, graphs) for m in seed] for seed in self.members], axis=1)

    def save(self, path: Path) -> None:
        """Write a NumPy archive: a JSON header, and each parameter with a leading axis of seeds."""
        header = {
            "format": FORMAT,
            "version": FORMAT_VERSION,
            "dglsize": dglsize.__version__,
            "backbone": self.backbone,
            "strategy": {
                key: getattr(self.strategy, key) for key in ("name", "hops", "sagpool_threshold")
            },
            "classes": self.classes,
            "featurizer": asdict(self.featurizer),
            "training_sizes": self.training_sizes,
        }
        arrays = {name: np.stack([each[name] for each in self.weights]) for name in self.weights[0]}
        arrays |= self.counts.arrays() if self.counts else {}
        with atomic_write(path) as file:
            np.savez_compressed(file, header=np.array(json.dumps(header)), **arrays)  # type: ignore[arg-type]

    @classmethod
    def load(cls, path: str | Path) -> Ensemble:
        """Read a saved model. Nothing in the file is unpickled."""
        try:
            open_zip(Path(path).expanduser()).close()
            with np.load(Path(path).expanduser(), allow_pickle=False) as archive:
                arrays = dict(archive)
            header = json.loads(arrays.pop("header").item())
            if (header["format"], header["version"]) == (FORMAT, FORMAT_VERSION):
                strategy = built_in_strategy(**header["strategy"])
                counts = CountModels.take_from(arrays) if is_robust(strategy) else None
                seeds = zip(*arrays.values(), strict=True)
                ensemble = cls(
                    header["backbone"],
                    strategy,
                    tuple(header["classes"]),
                    Featurizer(**header["featurizer"]),
                    tuple(header["training_sizes"]),
                    [dict(zip(arrays, weights, strict=True)) for weights in seeds],
                    counts,
                )
                ensemble.members[0]  # weights that do not fit fail here
                return ensemble
        except OSError as error:
            raise InputError(f"Cannot read the model {path}: {error.strerror or error}.") from error
        except Exception as error:  # a foreign or damaged archive can fail in any of the above
            raise InputError(
                f"{path} is not a model of `dglsize train --save`, or is damaged."
            ) from error
        raise InputError(
            f"{path} has format version {header['version']}; this dglsize reads {FORMAT_VERSION}."
        )
