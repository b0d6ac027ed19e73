import copy

import dgl
import numpy as np
import pytest
import torch
from samples import graphs, model_and_transform, rewired_model_and_data
from torch.testing import assert_close

from dglsize.nn.backbones import BACKBONES
from dglsize.nn.packed import Packed
from dglsize.training.stopping import Schedule, Stopper
from dglsize.training.trainer import fit, predict

TRAIN, VAL = np.array([*range(11), 3, 4]), np.arange(11, 16)
SEEDS = [5, 6, 7]
PARTS = [TRAIN] * 3, [VAL] * 3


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
    histories = fit(models, SEEDS, Packed.of(dgl.batch(samples)), labels, *PARTS, schedule)
    for model, twin, seed, history in zip(models, alone, SEEDS, histories, strict=True):
        losses, best = plain_loop(twin, seed, samples, labels, schedule)
        assert (history.epochs, history.best_epoch) == (len(losses), np.argmin(losses) + 1)
        assert history.val_loss == pytest.approx(min(losses), rel=1e-8)
        assert_close(model.state_dict(), best)
    return histories


@pytest.mark.parametrize("backbone", BACKBONES)
@pytest.mark.parametrize("strategy", ["none", "sia", "sagpool"])
def test_a_stacked_run_is_the_same_run_alone(backbone, strategy, implementation):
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
    arguments = SEEDS, Packed.of(dgl.batch(samples)), labels, *PARTS, Schedule(epochs=3)
    first, broken, last = fit(models, *arguments)
    expected = fit(healthy, *arguments)
    assert (broken.diverged, broken.epochs, broken.best_epoch) == (True, 1, 0)
    assert [first.val_loss, last.val_loss] == pytest.approx([h.val_loss for h in expected[::2]])


def test_probabilities_are_the_sigmoid_of_the_logit():
    (model, *_), samples, _ = problem("gcn", "none")
    order = np.arange(150) % 16
    graph = dgl.batch(samples)
    expected = model(graph, graph.ndata["feat"]).sigmoid().detach().numpy()[order, 0]
    probabilities = predict(model, Packed.of(graph), order)
    np.testing.assert_allclose(probabilities, np.column_stack([1 - expected, expected]), atol=1e-6)


@pytest.mark.parametrize(
    ("backbone", "rewiring"),
    [
        ("gat", "fa"),
        ("gat", "drop_edge"),
        ("gcn", "cgp"),
        ("gcn", "virtual_node"),
        ("gin", "attention_node"),
        ("gin", "all_fa"),
        ("transformer", "none"),
    ],
)
def test_runs_with_their_own_folds_and_dropout_do_not_interact(backbone, rewiring, implementation):
    models = [rewired_model_and_data(backbone, rewiring, seed)[0] for seed in SEEDS]
    data, labels = Packed.of(rewired_model_and_data(backbone, rewiring)[1]), np.arange(16) % 2
    alone, schedule = copy.deepcopy(models), Schedule(3, 1, 5)
    folds = [np.split(np.roll(np.arange(16), 4 * run), [11 + run]) for run in range(3)]
    together = fit(models, SEEDS, data, labels, *zip(*folds, strict=True), schedule)
    for model, twin, seed, (train, val), history in zip(
        models, alone, SEEDS, folds, together, strict=True
    ):
        (own,) = fit([twin], [seed], data, labels, [train], [val], schedule)
        assert vars(own) == pytest.approx(vars(history))
        assert_close(model.state_dict(), twin.state_dict(), atol=1e-6, rtol=0)


def test_the_running_accuracy_is_that_of_the_predictions_before_each_step():
    (model, *_), samples, labels = problem("gcn", "none", classes=3)
    data, everything = Packed.of(dgl.batch(samples)), np.arange(16)
    expected = np.mean(predict(model, data, everything).argmax(1) == labels)
    schedule = Schedule(1, batch_size=5, learning_rate=1e-12, stop_on="train_accuracy")
    (history,) = fit([model], [0], data, labels, [everything], [everything[:0]], schedule)
    assert 0 < history.train_accuracy == expected


@pytest.mark.parametrize(
    ("accuracies", "epochs", "best"),
    [
        ([0.5, 0.7, 0.6, 0.5, 0.9], 4, 2),
        ([0.5, 0.7, 0.6, 0.6, 0.5, 0.7, 0.6, 0.5, 0.9], 8, 2),  # a tie ends a series of falls
        ([0.5, 1.0, 1.0], 2, 2),
    ],
)
def test_the_reports_rule_stops_after_successive_falls(accuracies, epochs, best):
    stopper, given = Stopper(Schedule(patience=2, stop_on="train_accuracy")), iter(accuracies)
    while not stopper.done:
        stopper.is_best(1.0, next(given))
    assert (stopper.history.epochs, stopper.history.best_epoch) == (epochs, best)


def test_each_run_can_have_its_own_split(float64):
    models, samples, labels = problem("gcn", "sia")
    alone, data, schedule = copy.deepcopy(models), Packed.of(dgl.batch(samples)), Schedule(3, 1, 5)
    train, val = np.split(np.stack([np.roll(np.arange(16), 4 * run) for run in range(3)]), [12], 1)
    fit(models, SEEDS, data, labels, train, val, schedule)
    for run, model in enumerate(alone):
        fit([model], [SEEDS[run]], data, labels, [train[run]], [val[run]], schedule)
        assert_close(models[run].state_dict(), model.state_dict())
