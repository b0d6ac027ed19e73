# ---
# jupyter:
#   jupytext:
#     formats: ipynb,py:percent
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Global connectivity shifts, local connectivity does not
#
# The paper's remedy rests on two observations. First, the shift in the eigenvalues reflects a
# shift in *global* connectivity. Second, *local* connectivity is much the same at every size, so a
# model can rely on it. This notebook rebuilds Figures 2, 3, 5 and 6 and Table 2. The previous one
# explains the two distances and their null.

# %% tags=["parameters"]
datasets = ["BBBP", "BACE", "PROTEINS"]  # catalog names or paths; BACE and MUTAG need no download
min_nodes = 10  # smaller graphs are left out
null_draws = 10
seed = 0  # of the null, the standard errors and the pairs drawn
out = "build/lab"  # where the records, figures and tables go
sample = False  # marks the output as coming from a shortened protocol

# %%
import dgl
import matplotlib.pyplot as plt
import networkx as nx
import numpy as np

from dglsize.notebook import check_parameters, load_datasets, parsed
from dglsize.report.output import Output
from dglsize.studies.shift_study import correlate_distances, measure_shifts
from dglsize.transforms import LocalCloseness

check_parameters()
data, output = load_datasets(datasets), Output(out, parsed(sample))

# %% [markdown]
# ## Two kinds of closeness
#
# A node's closeness is the reciprocal of its mean distance to the others. If it reaches $n - 1$ of
# the graph's $N - 1$ other nodes, its *global* closeness is
#
# $$C(v) = \frac{n - 1}{N - 1} \cdot \frac{n - 1}{\sum_u \operatorname{dist}(v, u)} .$$
#
# Its *$h$-hop* closeness looks only at the neighbourhood $\mathcal N^h$ of nodes within $h$ hops:
#
# $$C^{(h)}(v) = \frac{\lvert \mathcal N^h \rvert - 1}{\sum_{u \in \mathcal N^h} \operatorname{dist}(v, u)} .$$
#
# Distances grow with a graph, so $C$ falls. $C^{(h)}$ stays between $1/h$ and $1$ for any node with
# a neighbour. Here are both, on a small and a large graph, in one colour scale:

# %%
by_size = np.argsort(data[0].sizes)
figure, axes = plt.subplots(2, 2, figsize=(8, 5.5), layout="constrained")
for row, share in zip(axes, (0.1, 0.9), strict=True):
    graph, _ = data[0][by_size[int(share * len(by_size))]]
    network = nx.Graph(dgl.to_networkx(graph))
    kinds = {
        "global": list(nx.closeness_centrality(network).values()),
        "2-hop": LocalCloseness(hops=2)(graph).ndata["closeness"][:, 0].tolist(),
    }
    layout = nx.kamada_kawai_layout(network) if len(network) < 500 else nx.circular_layout(network)
    for ax, (kind, values) in zip(row, kinds.items(), strict=True):
        nx.draw(network, layout, ax, node_color=values, node_size=60, vmin=0, vmax=1)
        ax.set_title(f"{kind} closeness, {len(network)} nodes: mean {np.mean(values):.2f}", size=10)
figure.colorbar(axes[0, 0].collections[0], ax=axes, shrink=0.6)
plt.show()

# %%
statistics = ["closeness", "closeness_2", "closeness_3", "closeness_4"]
shifts, maps = measure_shifts(data, statistics, min_nodes, null_draws, seed)
output.save(closeness_shift=shifts, closeness_maps=maps)

# %% [markdown]
# ## Observation 1: eigenvalues follow global closeness
#
# Each pair of graphs has a distance between its eigenvalue distributions, and one between its
# closeness distributions. The paper finds the two "highly or moderately correlated". It draws 200
# pairs; we draw as many, but compute $r$ over all of them. As in the released code, `bin_heights`
# here bins closeness as counts, which add up to the number of nodes.

# %%
correlation, pairs = correlate_distances(data, min_nodes, seed)
output.save(correlation=correlation, distance_pairs=pairs)
output.show("figure_2", "table_correlation")

# %% [markdown]
# Whether or not it goes with the eigenvalues, global closeness may shift by itself:

# %%
output.show("table_global_closeness")

# %% [markdown]
# ## Observation 2: local closeness does not depend on size
#
# The larger $h$ is, the more of a small graph a neighbourhood covers, and the more $C^{(h)}$
# becomes global. The paper looks for the $h$ at which a blue band appears. It gives numbers for
# BACE alone; we give them for every dataset.

# %%
output.show("figure_3", "figure_5", "figure_6", "figure_local_closeness", "table_2")

# %% [markdown]
# ## Choosing $h$
#
# The paper chooses by eye. It accepts a shift of 38.5% and rejects one of 92.2%, and elsewhere
# calls 41% to 51% a weak correlation. Our rule puts the line there: **take the largest $h$ up to
# which every shift is below 50%.** The next notebook trains with the paper's $h$, whatever this
# rule picks, unless you set its `hops`.

# %%
output.show("table_hops")
