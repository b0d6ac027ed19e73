"""The benchmark's stock DGL and PyG models compute the same functions as dglsize's."""

import pytest
import stock
import torch
from samples import shaken
from stock_dgl import StockDGL
from stock_pyg import StockPyG
from torch.testing import assert_close
from training import print_times
from workloads import workloads


def linear(ours, theirs):
    return [(ours.weight.T, theirs.weight)] + (
        [] if ours.bias is None else [(ours.bias, theirs.bias)]
    )


def spectral(ours, theirs):
    mine = (
        ours.edge_plain,
        *ours.edge_gated.children(),
        ours.edge_mix,
        ours.convolve,
        *ours.gated.children(),
    )
    other = *theirs.edge, theirs.edge_mix, theirs.convolve, theirs.left, theirs.right
    return [pair for both in zip(mine, other, strict=True) for pair in linear(*both)]


def gat(ours, theirs, matrix, source, target):
    vectors = zip(ours.attention.T, (source, target), strict=True)
    return [(ours.linear.weight.T, matrix.weight), (ours.linear.bias, theirs.bias), *vectors]


PAIRS = {
    StockDGL: {
        "mlp": lambda a, b: linear(a.linear, b),
        "gcn": lambda a, b: [(a.linear.weight, b.weight), (a.linear.bias, b.bias)],
        "gin": lambda a, b: [*linear(a.linear, b.apply_func), (a.epsilon.weight, b.eps)],
        "gat": lambda a, b: gat(a, b, b.fc, b.attn_l, b.attn_r),
        "fagcn": lambda a, b: linear(a.gate, b.gate),
        "gnnml3": spectral,
        "sagpool": lambda a, b: [(a.score.weight, b.weight)],
    },
    StockPyG: {
        "mlp": lambda a, b: linear(a.linear, b),
        "gcn": lambda a, b: [(a.linear.weight.T, b.lin.weight), (a.linear.bias, b.bias)],
        "gin": lambda a, b: [*linear(a.linear, b.nn), (a.epsilon.weight, b.eps)],
        "gat": lambda a, b: gat(a, b, b.lin, b.att_src, b.att_dst),
        "fagcn": lambda a, b: zip(a.gate.weight.T, (b.att_l.weight, b.att_r.weight), strict=True),
        "gnnml3": lambda a, b: spectral(a, b.weights),
        "sagpool": lambda a, b: linear(a.score, b.lin),
    },
}


@torch.no_grad()
def copy_weights(ours, theirs):
    rules, backbone = PAIRS[type(theirs)], getattr(ours.backbone, "backbone", ours.backbone)
    pairs = linear(ours.output, theirs.head[-1])
    pairs += [] if theirs.rewired else linear(ours.hidden, theirs.head[0])
    pairs += linear(backbone.embedding, theirs.embedding) if theirs.embedding else []
    pairs += linear(ours.readout.score, theirs.attention) if theirs.attention else []
    for both in zip(backbone.layers, theirs.layers, strict=True):
        pairs += rules[theirs.backbone](*both)
    for both in zip(ours.pools, theirs.scorers, strict=True):
        pairs += rules["sagpool"](*both)
    for source, target in pairs:
        target.copy_(source.reshape(target.shape))
    assert len(pairs) == len(list(theirs.parameters()))


@pytest.mark.parametrize("kind", [StockDGL, StockPyG])
@pytest.mark.parametrize("index", range(10))
def test_the_same_weights_give_the_same_logits(kind, index, mutag):
    torch.manual_seed(0)
    workload = workloads(mutag, mutag)[index]
    ours, theirs = shaken(workload.model()).eval(), kind(workload).eval()
    copy_weights(ours, theirs)
    ((graphs, labels),) = kind.batches(kind.samples(workload), len(mutag), shuffle=False)
    logits = ours(workload.graph, workload.graph.ndata["feat"])
    assert labels.tolist() == mutag.labels.tolist()
    assert_close(theirs(graphs), logits, atol=1e-3 * logits.std().item() + 1e-6, rtol=1e-5)
    stock.train(kind, workload, kind.samples(workload), 1, torch.device("cpu"))


def test_the_benchmark_prints_its_table(mutag, capsys):
    print_times(workloads(mutag, mutag)[1:2], torch.device("cpu"), runs=2, epochs=1, rounds=1)
    header, _, row, mean = capsys.readouterr().out.strip().splitlines()
    assert row.startswith("| GCN |")
    assert header.count("|") == row.count("|") == mean.count("|") == 9
