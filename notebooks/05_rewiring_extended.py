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
# # Does rewiring help, under a fair test?
#
# The report ends with a list of future work: more rewirings, other backbones, more datasets, a
# transformer, and a task on which over-squashing can be dialled. This notebook does all of it, and
# adds a validation set, controls, and intervals.
#
# The defaults take half an hour on two cores. Finished runs are stored, so you can stop and go
# on later. For a first look, try `datasets = ["MUTAG"]`, `wider_datasets = []`, `tree_depths = [2]`.

# %% tags=["parameters"]
datasets = ["MUTAG", "ENZYMES"]  # catalog names or paths; MUTAG needs no download
backbones = ["gat", "gcn", "gin", "transformer", "mlp"]
# Add your own as "FILE.py:FUNCTION", or in a list, as the function itself.
rewirings = "none fa virtual_node egp all_fa attention_node cgp sdrf fosr drop_edge"
random_controls = True
wider_datasets = ["PROTEINS", "IMDB-BINARY"]  # with fewer models, and no random controls
wider_backbones = ["gat", "mlp"]
wider_rewirings = "none fa virtual_node egp fosr"
folds = 10
fold_seed = 0
depth = 4
width = 64
dropout = 0.3
epochs = 80
patience = 20  # epochs without a lower validation loss
batch_size = 32
learning_rate = 0.003
tree_depths = [2, 3, 4]
tree_backbones = ["gat", "gcn", "gin"]
tree_rewirings = ["none", "fa", "virtual_node", "egp"]
tree_count = 32000  # at most, for each depth
tree_steps = 2000  # the budget of a run
tree_learning_rate = 0.005
tree_seeds = 1
device = "cpu"
jobs = None  # None takes all cores
scheduler = None  # a Dask address, such as "tcp://head:8786", to train there
out = "build/lab"  # where the records, figures and tables go
sample = False  # marks the output as coming from a shortened protocol

# %%
import pandas as pd

from dglsize.notebook import check_parameters, listed, load_datasets, parsed
from dglsize.report.output import Output
from dglsize.studies.rewiring_measures import measure_variants
from dglsize.studies.rewiring_study import cross_validate, variants_of
from dglsize.studies.rewirings import Architecture
from dglsize.studies.tree_study import fit_trees
from dglsize.studies.workers import Workers
from dglsize.training.stopping import Schedule

check_parameters()
hardware = {"device": device, "workers": Workers(parsed(jobs), scheduler)}
protocol = hardware | {
    "folds": folds,
    "fold_seed": fold_seed,
    "architecture": Architecture(width, depth, dropout),
    "schedule": Schedule(epochs, patience, batch_size, learning_rate),
}
output, count = Output(out, parsed(sample)), len(listed(datasets))
others = [name for name in listed(wider_datasets) if name not in listed(datasets)]
data = load_datasets(listed(datasets) + others)

# %% [markdown]
# ## The rewirings
#
# Beside the report's four:
#
# | name | what it does |
# |---|---|
# | `attention_node` | a virtual node that weighs the nodes by attention |
# | `cgp` | as EGP, but on the whole Cayley graph, with blank nodes to fill it |
# | `sdrf` | adds ten edges, each around the edge of least curvature |
# | `fosr` | adds the ten edges that promise the largest spectral gap |
# | `drop_edge` | each training step leaves out a fifth of the edges |
#
# SDRF's curvature is low where an edge lies on few triangles ($t$) and 4-cycles ($s$, $\gamma$):
#
# $$\operatorname{Ric}(i, j) = \frac{2}{d_i} + \frac{2}{d_j} - 2 + \frac{2t}{d_{\max}} + \frac{t}{d_{\min}} + \frac{s_i + s_j}{\gamma\, d_{\max}} .$$
#
# Each rewiring that adds edges has a control, which adds as many at random.

# %%
main = [variants_of(each, listed(rewirings), parsed(random_controls)) for each in data[:count]]
wider = [variants_of(each, listed(wider_rewirings)) for each in data[count:]]
output.save(rewiring_measures=pd.concat(map(measure_variants, main + wider)))

# %% [markdown]
# ## A fair comparison
#
# All methods share the same stratified folds and seeds, and stop on a validation fold. Folds
# overlap in their training graphs, so the usual standard error of a paired difference is too small.
# We use Nadeau and Bengio's, for $k$ folds:
#
# $$\mathrm{SE}^2 = \left(\frac1k + \frac{n_\text{test}}{n_\text{train}}\right) s^2 ,$$
#
# and widen the intervals by Bonferroni's rule, for the comparisons of one backbone on one dataset.

# %%
grids = [(main, listed(backbones)), (wider, listed(wider_backbones))]
output.save(fair_runs=pd.concat(cross_validate(*grid, **protocol) for grid in grids if grid[0]))
output.show("figure_rewiring_gains", "table_rewiring_accuracy", "table_rewiring_gains")

# %% [markdown]
# ## Is it the connectivity?
#
# If over-squashing were what limits these models, then chosen edges should beat random ones, and
# the gain should grow with the spectral gap and fall with the diameter and the resistance.

# %%
output.show("table_rewiring_random", "table_rewiring_measures", "figure_rewiring_measures")

# %% [markdown]
# ## TreeNeighborsMatch
#
# Each of a binary tree's $2^r$ leaves holds a key and a value. The root holds one of the keys, and
# must name its value. Messages only run toward the root, so all pairs have to pass through two
# vectors. A model that cannot even fit the training set suffers from over-squashing, or has not
# trained long enough: the published values took far longer than our budget.

# %%
tree_runs = fit_trees(
    listed(tree_depths),
    listed(tree_backbones),
    listed(tree_rewirings),
    trees=tree_count,
    steps=tree_steps,
    learning_rate=tree_learning_rate,
    seeds=tree_seeds,
    **hardware,
)
output.save(tree_runs=tree_runs)
output.show("figure_trees", "table_trees")
