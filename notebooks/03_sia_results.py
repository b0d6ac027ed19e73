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
# # Does size-insensitive attention help?
#
# Train on small graphs, test on large ones, and compare six backbones with and without the paper's
# remedy, SIA. This notebook rebuilds Tables 4, 5, 3, 7 and 8, and then asks what their F1 measures.
#
# The defaults are the paper's protocol, with 540 runs. Finished runs are stored, so you can stop
# and go on later. For a first look, try `datasets = ["BACE"]` and `backbones = ["gcn"]`.

# %% tags=["parameters"]
datasets = ["BBBP", "BACE", "PROTEINS"]  # catalog names or paths; BACE and MUTAG need no download
backbones = ["mlp", "gcn", "gin", "gat", "fagcn", "gnnml3"]
strategies = ["none", "sagpool", "lc", "lc_entire_hop", "sia", "sia_subgraph"]
seeds = 5  # a count, or a list
epochs = 200
patience = 50
batch_size = 30
learning_rate = 0.001
hops = None  # None takes the paper's for each dataset
sagpool_thresholds = None  # likewise; a list is searched. The paper's: [0.05, 0.1, 0.2, 0.5]
split_seed = 0
split_file = None  # a JSON split; with several datasets, a path such as "splits/{dataset}.json"
published_splits = True  # also train GCN on the published splits, if the mirror has them
device = "cpu"
jobs = None  # None takes all cores
scheduler = None  # a Dask address, such as "tcp://head:8786", to train there
out = "build/lab"  # where the records, figures and tables go
sample = False  # marks the output as coming from a shortened protocol

# %%
from dglsize.notebook import check_parameters, listed, load_datasets, parsed
from dglsize.report.output import Output
from dglsize.studies.sia_study import count_classes, run_controls, run_models, split_datasets
from dglsize.studies.workers import Workers
from dglsize.training.stopping import Schedule

check_parameters()
schedule = Schedule(epochs, patience, batch_size, learning_rate)
data, output = load_datasets(datasets), Output(out, parsed(sample))
problems = split_datasets(data, split_seed, split_file, parsed(published_splits))

# %% [markdown]
# ## The models
#
# Each backbone has three layers, then a maximum over the nodes and a small head. SIA changes only
# that maximum. It describes each node by five numbers $c_i$: its $h$-hop closeness, and the
# maximum, minimum, mean and standard deviation of that over its neighbourhood (Eq. 4). Then
#
# $$k = N \operatorname{softmax}(C w), \qquad x^{\mathcal G} = \max_i \; k_i \, x_i . \tag{5}$$
#
# The factor $N$ keeps the weights at an average of 1, however large the graph.
#
# | strategy | what it does |
# |---|---|
# | `none` | the plain maximum |
# | `sagpool` | after each layer, keeps only the nodes whose learned attention exceeds a threshold |
# | `lc` | attends to the node's own closeness alone |
# | `lc_entire_hop` | takes the four summaries over all nodes within $h$ hops |
# | `sia` | Eq. 4 as written: each neighbour brings its own $h$-hop closeness |
# | `sia_subgraph` | as in the released code: each neighbour's closeness inside the centre's subgraph |
#
# For one seed, all strategies start from the same weights and see the same batches, so their
# differences are paired.

# %%
runs = run_models(
    problems,
    backbones=listed(backbones),
    strategies=listed(strategies),
    seeds=parsed(seeds),
    schedule=schedule,
    hops=parsed(hops),
    sagpool_thresholds=listed(sagpool_thresholds),
    device=device,
    workers=Workers(parsed(jobs), scheduler),
)
counts, controls = count_classes(problems, split_seed), run_controls(problems)
output.save(runs=runs, class_counts=counts, controls=controls)

# %% [markdown]
# ## The split
#
# Labels go with size, so the largest graphs alone would make a test with other class shares:

# %%
output.show("table_4")

# %% [markdown]
# The paper therefore splits the smaller half of the graphs 70 : 15 : 15 within each class, and
# fills the **large test** with each class's largest graphs, in the small test's counts. The rarer
# class is upsampled in training. Our counts can differ from the paper's by a few graphs, because
# graphs of equal size are ordered by a seed.
#
# We add a **matched test**: graphs from the largest quarter, with equally many of each class at
# every size.

# %%
output.show("table_5")

# %% [markdown]
# ## The main result
#
# The paper reports that SIA raises the F1 on large graphs in all but one of 18 cases, at no cost
# on small ones.

# %%
output.show("table_3", "figure_sia_gains", "table_thresholds")

# %% [markdown]
# ## Which features matter?
#
# The ablation compares SIA's five features with closeness alone, and with summaries over the whole
# $h$-hop neighbourhood. The paper's Table 8 does not quite follow from its Table 7, so we show it
# both as printed and as counted.

# %%
output.show("table_7", "table_8")

# %% [markdown]
# ## Is it the split?
#
# Our split follows the paper's recipe with another seed. The published indices separate the effect
# of that choice from everything else. They come from `DGLSIZE_MIRROR`; without it, this is skipped.

# %%
output.show("table_published_splits")

# %% [markdown]
# ## What F1 leaves out
#
# F1 ignores true negatives, so it rewards any drift toward the positive class. And since the large
# test reaches further down in size for one class than for the other, size itself can give the
# label away. Two controls that see no structure measure both effects. AUC and the Matthews
# correlation give a constant prediction no credit, and the matched test gives size none.

# %%
output.show("figure_controls", "table_overview", "table_gains", "table_auc", "table_mcc")
