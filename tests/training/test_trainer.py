import copy

import dgl
import numpy as np
import pytest
import torch
from samples import graphs, model_and_transform
from torch.testing import assert_close

from dglsize.nn import ops
from dglsize.nn.backbones import BACKBONES
from dglsize.nn.batch import Batch
from dglsize.training.trainer import Schedule, fit, predict

TRAIN, VAL = np.array([*range(11), 3, 4]), np.arange(11, 16)
SEEDS = [5, 6, 7]


def problem(backbone, strategy, classes=2):
    models = [model_and_transform(backbone, strategy, seed, classes)[0] for seed in SEEDS]
    transform = model_and_transform(backbone, strategy)[1]
    return models, [transform(graph) for graph in graphs(0) + graphs(1)], np.arange(16) % classes


def plain_loop(model, seed, samples, labels, schedule):
    """The protocol as one would write it for one run, with dgl.batch and torch's own Adam."""

    def loss_of(indices):
        graph = dgl.batch([samples[index] for index in indices])
        logits, targets = model(graph, graph.ndata["feat"]), torch.tensor(labels[indices])
        if logits.shape[1] > 1:
            return torch.nn.functional.cross_entropy(logits, targets)
        return torch.nn.functional.binary_cross_entropy_with_logits(logits[:, 0], targets.double())

    optimizer = torch.optim.Adam(model.parameters(), lr=schedule.learning_rate)
    rng, losses, states = np.random.default_rng(seed), [], []
    while len(losses) < schedule.epochs:
        for indices in torch.tensor(rng.permutation(TRAIN)).split(schedule.batch_size):
            optimizer.zero_grad()
            loss_of(indices.tolist()).backward()
            optimizer.step()
        losses.append(loss_of(VAL).item())
        states.append(copy.deepcopy(model.state_dict()))
        if len(losses) - 1 - np.argmin(losses) >= schedule.patience:
            break
    return losses, states[np.argmin(losses)]


def assert_stack_matches_plain_loops(backbone, strategy, schedule, classes=2):
    models, samples, labels = problem(backbone, strategy, classes)
    alone = copy.deepcopy(models)
    histories = fit(models, SEEDS, Batch.of(dgl.batch(samples)), labels, TRAIN, VAL, schedule)
    for model, twin, seed, history in zip(models, alone, SEEDS, histories, strict=True):
        losses, best = plain_loop(twin, seed, samples, labels, schedule)
        assert (history.epochs, history.best_epoch) == (len(losses), np.argmin(losses) + 1)
        assert history.val_loss == pytest.approx(min(losses), rel=1e-8)
        assert_close(model.state_dict(), best)
    return histories


@pytest.mark.parametrize("backbone", BACKBONES)
@pytest.mark.parametrize("strategy", ["none", "sia", "sagpool"])
@pytest.mark.parametrize("kernels", [True, False])
def test_a_stacked_run_is_the_same_run_alone(backbone, strategy, kernels, float64, monkeypatch):
    monkeypatch.setattr(ops, "has_kernel", lambda x: kernels)
    assert_stack_matches_plain_loops(backbone, strategy, Schedule(epochs=2, batch_size=5))


@pytest.mark.parametrize("classes", [2, 3])
def test_runs_stop_on_their_own_and_leave_the_others_undisturbed(classes, float64):
    schedule = Schedule(epochs=30, patience=3, batch_size=5, learning_rate=3e-3)
    histories = assert_stack_matches_plain_loops("gin", "sia", schedule, classes)
    assert len({history.epochs for history in histories}) > 1


@pytest.mark.parametrize("strategy", ["none", "sagpool"])
def test_a_diverged_run_does_not_spoil_its_stack(strategy):
    models, samples, labels = problem("gcn", strategy)
    healthy = copy.deepcopy(models)
    models[1].backbone.layers[0].linear.weight.data[0, 0] = torch.nan
    arguments = SEEDS, Batch.of(dgl.batch(samples)), labels, TRAIN, VAL, Schedule(epochs=3)
    first, broken, last = fit(models, *arguments)
    expected = fit(healthy, *arguments)
    assert (broken.diverged, broken.epochs, broken.best_epoch) == (True, 1, 0)
    assert [first.val_loss, last.val_loss] == pytest.approx([h.val_loss for h in expected[::2]])


def test_probabilities_are_the_sigmoid_of_the_logit():
    (model, *_), samples, _ = problem("gcn", "none")
    order = np.arange(150) % 16
    graph = dgl.batch(samples)
    expected = model(graph, graph.ndata["feat"]).sigmoid().detach().numpy()[order, 0]
    probabilities = predict(model, Batch.of(graph), order)
    np.testing.assert_allclose(probabilities, np.column_stack([1 - expected, expected]), atol=1e-6)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
@pytest.mark.parametrize("backbone", BACKBONES)
@pytest.mark.parametrize("strategy", ["none", "sia", "sagpool"])
def test_cuda_agrees_with_the_cpu(backbone, strategy, float64):
    models, samples, labels = problem(backbone, strategy)
    on_gpu = [copy.deepcopy(model).cuda() for model in models]
    data, rest = Batch.of(dgl.batch(samples)), (labels, TRAIN, VAL, Schedule(2, batch_size=5))
    fit(models, SEEDS, data, *rest)
    fit(on_gpu, SEEDS, data.to(torch.device("cuda")), *rest)
    for model, twin in zip(models, on_gpu, strict=True):
        assert_close(twin.state_dict(), model.state_dict(), check_device=False)


def test_each_run_can_have_its_own_split(float64):
    models, samples, labels = problem("gcn", "sia")
    alone, data, schedule = copy.deepcopy(models), Batch.of(dgl.batch(samples)), Schedule(3, 1, 5)
    train, val = np.split(np.stack([np.roll(np.arange(16), 4 * run) for run in range(3)]), [12], 1)
    fit(models, SEEDS, data, labels, train, val, schedule)
    for run, model in enumerate(alone):
        fit([model], [SEEDS[run]], data, labels, train[run], val[run], schedule)
        assert_close(models[run].state_dict(), model.state_dict())
