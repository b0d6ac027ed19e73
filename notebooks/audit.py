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
# # Will a model trained on your small molecules hold on large ones?
#
# Set `data` to your file, and run all cells. The notebook divides your data at a size cut-off,
# trains on one side, tests on the other, and compares the remedies. It ends by writing one page,
# `report.html`, that you can pass on. `dglsize audit` runs this same notebook.

# %% tags=["parameters"]
data = "BACE"  # a file or folder, a catalog name, a DataFrame, or a list of (graph, label)
smiles_column = None  # needed only where several columns could be meant
label_column = None
threshold = None  # divides a numeric endpoint into two classes
positive_label = None
node_features = None  # for graphs other than molecules: "labels", "attributes" or "degree"
cutoff = None  # the most atoms that count as small; None halves the data
direction = "small-to-large"  # or "large-to-small"
backbone = "gcn"
remedies = None  # None takes ["robust", "sia", "sia_subgraph", "sagpool"]
max_graphs = 4000  # a larger dataset is subsampled
seed = 0
epochs = 200
patience = 50
device = "cpu"
jobs = None  # None takes all cores
scheduler = None  # a Dask address, such as "tcp://head:8786", to train there
out = "build/audit"

# %%
from dglsize.auditing import Audit
from dglsize.notebook import check_parameters, listed, parsed

check_parameters()
audit = Audit(
    data,
    smiles_column=smiles_column,
    label_column=label_column,
    threshold=parsed(threshold),
    positive_label=positive_label,
    node_features=node_features,
    cutoff=parsed(cutoff),
    direction=direction,
    backbone=backbone,
    remedies=listed(remedies) or None,
    max_graphs=max_graphs,
    seed=seed,
    epochs=epochs,
    patience=patience,
    device=device,
    jobs=parsed(jobs),
    scheduler=scheduler,
)

# %% [markdown]
# ## The data
#
# A compound that is in the training set and again in a test, perhaps as a salt, makes a model look
# better than it is. So the audit keeps one row for each. It also asks how far size alone predicts
# the label, since a model will use that shortcut if it can.

# %%
audit.show("data")

# %% [markdown]
# ## What changes with size
#
# A network sees a molecule as a graph. If large graphs are built like small ones, it has a chance
# to carry over what it learned. `01_spectral_shift` explains the measure.

# %%
audit.show("shift")

# %% [markdown]
# ## Performance by size
#
# This cell trains the models, which takes a few minutes. The training side is divided into five
# folds, so that nearly every molecule on it is tested once, by a network that has not seen it.

# %%
audit.show("performance")

# %% [markdown]
# ## What helps
#
# The best of several methods looks better than it is on the data that chose it. So one half of the
# test side chooses, and the other half reports.

# %%
audit.show("remedies")

# %%
audit.show("examples")

# %% [markdown]
# ## The verdict

# %%
audit.show("verdict")

# %%
print(f"Wrote {audit.save(out)}")
