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
# # What holds on large graphs, once size cannot give the answer away?
#
# In the paper's large test the classes differ in size, so counting nodes ranks it almost perfectly.
# The *matched* test has as many graphs of each class at every size. This notebook scores the known
# remedies on it, beside three controls and our own strategy, `robust`.
#
# The defaults take over an hour on two cores. Finished runs are stored, so you can stop and go on
# later. For a first look, try `datasets = ["BACE"]` and `seeds = 2`.

# %% tags=["parameters"]
datasets = ["BBBP", "BACE", "PROTEINS", "NCI1", "NCI109"]  # catalog names or paths
backbone = "gcn"
# In a list, a dglsize.Strategy of your own can join them.
strategies = "none sagpool sia sia_cycles size_shift_reg mean sum virtual_node egp robust"
seeds = 10  # a count, or the seeds themselves; each draws its own split
epochs = 200
patience = 50
device = "cpu"
jobs = None  # None takes all cores
scheduler = None  # a Dask address, such as "tcp://head:8786", to train there
out = "build/lab"  # where the records, figures and tables go
sample = False  # marks the output as coming from a shortened protocol

# %%
from dglsize.notebook import check_parameters, listed, load_datasets, parsed
from dglsize.report.output import Output
from dglsize.studies import controlled_scores
from dglsize.studies.controlled_study import plan_study, run_study
from dglsize.studies.study import seeds_from
from dglsize.studies.workers import Workers
from dglsize.training.stopping import Schedule

check_parameters()
output = Output(out, parsed(sample))
runs = plan_study(
    load_datasets(datasets),
    backbone,
    listed(strategies),
    seeds_from(parsed(seeds)),
    Schedule(epochs, patience),
    device,
)

# %% [markdown]
# ## The methods
#
# | name | what it changes in the plain network |
# |---|---|
# | `sagpool`, `sia` | the paper's two remedies |
# | `sia_cycles` | SIA attends to whether a node lies on a cycle, and to the length of the shortest |
# | `size_shift_reg` | a penalty keeps node embeddings alike on a graph and on coarser copies of it |
# | `mean`, `sum` | the readout, in place of the maximum |
# | `virtual_node`, `egp` | two rewirings of the second paper |
#
# `robust` describes a graph by its small substructures. Its main part is a kernel on their *shares*
# $p$ in each of $B$ kinds, which are the same for a graph and for two copies of it:
#
# $$k(G, H) = \frac{c}{2 - c}, \qquad c = \frac1B \sum_{b=1}^{B} \sum_s \sqrt{p_{b,s}(G)\, p_{b,s}(H)} .$$
#
# It is blended with trees on the counts and with three networks. Each part's threshold is set on
# small graphs that it has not seen.
#
# The controls are a constant, a regression on size, and a random forest on subtree counts.

# %%
results = run_study(runs, Workers(parsed(jobs), scheduler))

# %% [markdown]
# ## Scores and intervals
#
# The seeds' tests share most of their graphs, so the spread over seeds alone would promise too much.
# Each draw of our bootstrap reweights the graphs and the seeds, and scores every method under the
# same weights. Differences are therefore paired.

# %%
output.save(
    controlled_runs=controlled_scores.score_runs(results),
    controlled_estimates=controlled_scores.estimates(results),
    controlled_by_size=controlled_scores.by_size(results),
)
output.show("figure_matched", "table_controlled", "table_controlled_datasets")

# %% [markdown]
# ## Does any remedy help, and at which sizes?

# %%
output.show("table_controlled_gains", "figure_by_size")

# %% [markdown]
# ## Where the gain comes from
#
# Do not choose among these rows, or among ideas of your own, by this test: it would stop being one.
# `benchmarks/development.py` scores strategies on a shift inside the pool, which is there for that.

# %%
output.show("table_targets", "table_ablation")
