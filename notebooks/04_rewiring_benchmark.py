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
# # Which rewiring suits a graph attention network?
#
# A message that must cross a bottleneck is squeezed into one vector with all the others:
# *over-squashing*. Rewiring gives it other ways to go. This notebook rebuilds Tables 1 and 2 of
# Balla's report, which tries four rewirings on a GAT.
#
# The defaults are the report's protocol, with 100 runs. Finished runs are stored, so you can stop
# and go on later. For a first look, try `datasets = ["MUTAG"]`.

# %% tags=["parameters"]
datasets = ["MUTAG", "ENZYMES"]  # catalog names or paths; MUTAG needs no download
rewirings = ["none", "fa", "virtual_node", "egp", "all_fa"]  # or your own, as "FILE.py:FUNCTION"
folds = 10
fold_seed = 0
depth = 4
width = 64
dropout = 0.3
epochs = 500
patience = 5  # successive falls in training accuracy
batch_size = 32
learning_rate = 0.001
device = "cpu"
jobs = None  # None takes all cores
scheduler = None  # a Dask address, such as "tcp://head:8786", to train there
out = "build/lab"  # where the records, figures and tables go
sample = False  # marks the output as coming from a shortened protocol

# %%
from dglsize.notebook import check_parameters, listed, load_datasets, parsed
from dglsize.report.output import Output
from dglsize.report.rewiring_estimates import distant_cells
from dglsize.studies.rewiring_measures import draw_example
from dglsize.studies.rewiring_study import cross_validate, follow_up, variants_of
from dglsize.studies.rewirings import Architecture
from dglsize.studies.workers import Workers
from dglsize.training.stopping import Schedule

check_parameters()
protocol = {
    "folds": folds,
    "fold_seed": fold_seed,
    "architecture": Architecture(width, depth, dropout),
    "schedule": Schedule(epochs, patience, batch_size, learning_rate, stop_on="train_accuracy"),
    "device": device,
    "workers": Workers(parsed(jobs), scheduler),
}
data, output = load_datasets(datasets), Output(out, parsed(sample))
variants = [variants_of(dataset, listed(rewirings)) for dataset in data]

# %% [markdown]
# ## The rewirings
#
# | name | what it does |
# |---|---|
# | `fa` | the last layer runs on the complete graph |
# | `all_fa` | every layer does, so the model never sees the structure |
# | `virtual_node` | one more node reads the mean of all nodes, and writes to each |
# | `egp` | every second layer runs on an expander: sparse, yet without a bottleneck |
#
# The expander is the Cayley graph of $\mathrm{SL}(2, \mathbb Z_n)$, the $2 \times 2$ matrices of
# determinant 1 modulo $n$, for the least $n$ with enough vertices:
#
# $$|\mathrm{SL}(2, \mathbb Z_n)| = n^3 \prod_{p \mid n} \left(1 - \frac{1}{p^2}\right) \ge |V| .$$
#
# We generate it by a breadth-first search, and keep the first $|V|$ vertices, so it stays connected.
# The drawing includes the rewirings of the next notebook.

# %%
drawn = ["none", "fa", "virtual_node", "egp", "cgp", "sdrf", "fosr"]
output.save(rewiring_drawing=draw_example(data[0], drawn))
output.show("figure_rewirings")

# %% [markdown]
# ## The benchmark
#
# The model has four single-head GAT layers,
#
# $$x_i \leftarrow \sum_{j \in N[i]} \operatorname{softmax}_j\big(\operatorname{LeakyReLU}(a \cdot [W x_j \,\|\, W x_i])\big)\, W x_j + b ,$$
#
# then a mean over the nodes and one linear map. There is no validation set. "Train" is the best
# epoch's running accuracy, with dropout on, and "test" is taken at that epoch. The report reads a
# gain in *training* accuracy as less over-squashing.

# %%
runs = cross_validate(variants, "gat", **protocol)
output.save(rewiring_runs=runs)
output.show("table_rewiring_1", "table_rewiring_2", "figure_rewiring_folds")

# %% [markdown]
# ## Where we disagree
#
# We follow the report's text. Its code departs from that in two ways: it never reshuffles the
# batches, and two of its ENZYMES models have less dropout. So under the report's settings, every
# cell that lies more than three standard errors from its value is run again that way.

# %%
output.save(rewiring_follow_up=follow_up(distant_cells(runs), data, **protocol))
output.show("table_rewiring_follow_up")
