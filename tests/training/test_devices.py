"""The path that a GPU takes: on one where there is one, and otherwise as far as it can be shown."""

import copy

import dgl
import numpy as np
import pytest
import torch
from samples import graphs, model_and_transform, rewired_model_and_data
from torch.testing import assert_close
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

import dglsize
from dglsize.data.trees import tree_neighbors_match
from dglsize.nn import dispatch
from dglsize.nn.backbones import BACKBONES
from dglsize.nn.packed import Packed
from dglsize.studies.rewirings import METHODS, REWIRABLE, Architecture, RewiredStrategy
from dglsize.studies.strategies import NETWORK_STRATEGIES, PAPER_STRATEGIES
from dglsize.training.stack import Stack
from dglsize.training.stopping import Schedule
from dglsize.training.trainer import fit, train_epoch, validate

MODELS = [
    *((backbone, strategy) for backbone in BACKBONES for strategy in ("none", "sia", "sagpool")),
    *((backbone, rewiring) for backbone in REWIRABLE for rewiring in list(METHODS)[1:]),
    *(("fagcn", strategy) for strategy in NETWORK_STRATEGIES[len(PAPER_STRATEGIES) :]),
    ("transformer", "none"),
    ("gat", "trees"),
]
every_model = pytest.mark.parametrize(("backbone", "strategy"), MODELS)
needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
SEEDS, LABELS = [5, 6], np.arange(16) % 2
TRAIN, VAL = [np.arange(11), np.arange(4, 16)], [np.arange(11, 16), np.arange(4)]


def problem(backbone, strategy):
    if strategy == "trees":
        network = RewiredStrategy("none", architecture=Architecture(16, 3, 0, trees=True))
        graph = tree_neighbors_match(2, trees=16).graph
        graph.ndata["feat"] = graph.ndata["feat"].to(torch.get_default_dtype())
        return [network.model(backbone, 2, 4) for _ in SEEDS], Packed.of(graph)
    if backbone == "fagcn" or (backbone in BACKBONES and strategy in PAPER_STRATEGIES):
        models, transforms = zip(
            *(model_and_transform(backbone, strategy, s) for s in SEEDS), strict=True
        )
        return models, Packed.of(transforms[0](dgl.batch(graphs(0) + graphs(1))))
    models, data = zip(*(rewired_model_and_data(backbone, strategy, s) for s in SEEDS), strict=True)
    return models, Packed.of(data[0])


def trained(models, data, device="cpu"):
    models = [copy.deepcopy(model).to(device) for model in models]
    data = data.to(torch.device(device))
    fit(models, SEEDS, data, LABELS, TRAIN, VAL, Schedule(2, batch_size=5))
    return [model.state_dict() for model in models]


def assert_same_weights(ours, theirs):
    # Where a gradient is 0 but for rounding, Adam magnifies the rounding.
    assert_close(ours, theirs, atol=1e-6, rtol=0, check_device=False)


@needs_cuda
@every_model
def test_cuda_agrees_with_the_cpu(backbone, strategy, float64):
    task = problem(backbone, strategy)
    assert_same_weights(trained(*task, "cuda"), trained(*task))


@needs_cuda
@pytest.mark.filterwarnings("ignore:MUTAG")
def test_cuda_runs_a_grid():
    runs = dglsize.train("MUTAG", backbone="gin", seeds=8, epochs=80, device="cuda")
    assert set(runs["hardware"]) == {torch.cuda.get_device_name()}
    assert runs.query("test == 'small_test'")["auc"].mean() > 0.7


@every_model
def test_the_operators_of_a_gpu_agree_with_the_kernels(backbone, strategy, float64, monkeypatch):
    task = problem(backbone, strategy)
    with_kernels = trained(*task)
    monkeypatch.setattr(dispatch, "has_kernel", lambda x: False)
    assert_same_weights(trained(*task), with_kernels)


def test_a_diverged_run_spoils_no_other_through_hidden_nodes(float64, monkeypatch):
    monkeypatch.setattr(dispatch, "has_kernel", lambda x: False)
    models, data = problem("gat", "sagpool")
    expected = trained(models, data)[1]
    models[0].backbone.layers[0].linear.weight.data.fill_(torch.nan)
    assert_same_weights(trained(models, data)[1], expected)


class HostTensors(TorchDispatchMode):
    """Counts the operations that take an array from the host to the device."""

    count = 0

    def __torch_dispatch__(self, function, types, args=(), kwargs=None):
        result = function(*args, **(kwargs or {}))
        tensors = [t for t in tree_leaves([args, kwargs, result]) if isinstance(t, torch.Tensor)]
        self.count += {t.device.type for t in tensors if t.dim()} == {"cpu", "meta"}
        return result


@every_model
def test_an_epoch_reads_nothing_back_and_sends_only_its_order(backbone, strategy):
    """Meta tensors have no values, so whatever would make the host wait for one fails on them."""
    (models, data), meta = problem(backbone, strategy), torch.device("meta")
    stack, data = Stack([model.to(meta) for model in models], 1e-3), data.to(meta)
    targets, keys = torch.tensor(LABELS, device=meta), torch.ones(2, 2, dtype=int, device=meta)
    with HostTensors() as sent:
        scores = train_epoch(stack, data, targets, [TRAIN, VAL], keys)
        losses = validate(stack.model, data, targets, VAL)
    assert (scores.device, scores.shape, losses.shape) == (meta, (2, 2), (2,))
    assert sent.count == 4  # the graphs' indices and the batches' lengths, to train and to validate


@pytest.mark.parametrize(
    ("backbone", "strategy"), [("gat", "sia"), ("gnnml3", "none"), ("transformer", "none")]
)
def test_the_kernels_are_accurate_in_single_precision(backbone, strategy):
    (model, _), data = problem(backbone, strategy)
    batch, _ = next(data.batches([[np.arange(16)]]))
    single = model.eval()(batch, 10 * batch.ndata["feat"])
    double = model.double()(batch, 10 * batch.ndata["feat"].double())
    assert_close(single.double(), double, atol=2e-6, rtol=2e-6)
