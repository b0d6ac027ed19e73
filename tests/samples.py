"""Small graphs for the tests, the awkward ones included."""

import io
import json
import time
import zipfile
from functools import partial

import dgl
import networkx as nx
import torch
from torch.testing import assert_close

from dglsize.studies import store
from dglsize.studies.rewirings import METHODS, Architecture, RewiredStrategy
from dglsize.studies.strategies import built_in_strategy

FEATURES = 4


def networks(seed=0):
    return [
        nx.empty_graph(1),
        nx.path_graph(2),
        nx.empty_graph(3),
        nx.disjoint_union_all([nx.empty_graph(1), nx.cycle_graph(5), nx.star_graph(3)]),
        nx.lollipop_graph(4, 7),
        *(nx.gnm_random_graph(n, n + 3, seed=seed + n) for n in (7, 12, 25)),
    ]


def to_dgl(network, seed=0):
    graph = dgl.from_networkx(network)
    generator = torch.Generator().manual_seed(seed + len(network))
    graph.ndata["feat"] = torch.randn(len(network), FEATURES, generator=generator)
    return graph


def graphs(seed=0):
    return [to_dgl(network, seed) for network in networks(seed)]


def model_and_transform(backbone, strategy, seed=0, classes=2):
    torch.manual_seed(seed)
    remedy = built_in_strategy(strategy, hops=2, sagpool_threshold=0.08)
    return remedy.model(backbone, FEATURES, classes), partial(remedy.prepared, choice=backbone)


def write_tu(folder, **files):
    """A TU dataset of two graphs whose first and last nodes are isolated; None drops a file."""
    contents = {
        "A": "2, 3\n3, 2\n2, 3\n3, 3\n4, 5\n5, 4\n",
        "graph_indicator": "1\n1\n1\n2\n2\n2\n",
        "graph_labels": "1\n-1\n",
        "node_labels": "5\n7\n7\n5\n9\n5\n",
    }
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in (contents | files).items():
        if text is not None:
            (folder / f"TOY_{name}.txt").write_text(text)
    return folder


def zipped(files, compression=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", compression) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def shaken(model):
    """Biases start at zero, where a wrong one would not show."""
    with torch.no_grad():
        for parameter in model.parameters():
            parameter += 0.1 * torch.randn_like(parameter)
    return model


def assert_same_function(ours, theirs, model, x):
    assert_close(ours, theirs)
    direction, leaves = torch.randn_like(ours), [x, *model.parameters()]
    gradients = [torch.autograd.grad(out, leaves, direction) for out in (ours, theirs)]
    assert_close(*gradients)
    assert all(gradient.abs().max() > 0 for gradient in gradients[0])


def rewired_model_and_data(backbone, rewiring, seed=0, **architecture):
    torch.manual_seed(seed)
    method = METHODS[rewiring]
    strategy = RewiredStrategy(
        rewiring, wiring=method.wiring, architecture=Architecture(width=16, **architecture)
    )
    graph = dgl.batch(graphs(0) + graphs(1))
    graph = method.transform(graph) if method.transform else graph
    return strategy.model(backbone, FEATURES, 2), strategy.prepared(graph, backbone)


def stored(home):
    """The run store's records by file name, without what depends on the clock."""
    records = {path.name: json.loads(path.read_text()) for path in home.glob("runs/*.json")}
    for record in records.values():
        assert record.pop("sha256") == store._checksum(record)
        del record["history"]["seconds"]
    return records


def wait_until(condition):
    """The condition's first true value. The limit only keeps a failure from hanging."""
    limit = time.monotonic() + 180
    while not (value := condition()):
        assert time.monotonic() < limit
        time.sleep(0.02)
    return value
