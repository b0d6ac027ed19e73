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
# # What shifts with graph size?
#
# A graph neural network trained on small molecules often fails on large ones. Yan, Li and Koutra
# look for the cause in the spectrum: degrees hardly change with size in biological graphs, they
# argue, but eigenvalues do. This notebook rebuilds that argument: Section 3, Figures 1 and 4, and
# Tables 1 and 6 of *Size Generalizability of Graph Neural Networks on Biological Data*.

# %% tags=["parameters"]
datasets = ["BBBP", "BACE", "PROTEINS"]  # catalog names or paths; BACE and MUTAG need no download
min_nodes = 10  # smaller graphs are left out
null_draws = 10
seed = 0  # of the null and of the standard errors
out = "build/lab"  # where the records, figures and tables go
sample = False  # marks the output as coming from a shortened protocol

# %%
import numpy as np
import ot
import pandas as pd

from dglsize.notebook import check_parameters, load_datasets, parsed
from dglsize.report.output import Output
from dglsize.shift.contrast import samples_by_size
from dglsize.studies.shift_study import check_decomposition, measure_shifts

check_parameters()
data, output = load_datasets(datasets), Output(out, parsed(sample))
pd.DataFrame(each.describe() for each in data)[["name", "graphs", "sizes", "classes", "features"]]

# %% [markdown]
# ## Where size can enter a layer
#
# Take the propagation matrix $T = (D + I)^{-1/2} (A + I) (D + I)^{-1/2} = U \Lambda U^\top$. A
# spectral layer computes $\sigma(U f(\Lambda) U^\top X W)$. Expanding each feature column $X_i$ in
# the eigenvectors gives the paper's Eq. 3: before $W$ and $\sigma$, column $i$ is
#
# $$\sum_j f(\lambda_j) \; \cos(U_j, X_i) \; \frac{\lVert X_i \rVert}{\sqrt N} \; \sqrt N \, U_j .$$
#
# The factors $\sqrt N$ cancel, but they leave each term on a scale that need not grow with the
# number of nodes $N$. So size can reach the output through the eigenvalues $\lambda_j$ and the
# scaled eigenvectors $\sqrt N U_j$, if their distributions change with it.
#
# For a GCN, $f(\lambda) = \lambda$. We evaluate the sum on every graph, and compare it with DGL's
# message passing. An identity should leave only rounding error.

# %%
output.save(decomposition=check_decomposition(data, seed))
output.show("decomposition")

# %% [markdown]
# ## Measuring a shift
#
# A statistic with one value a node, such as the degree or the $N$ eigenvalues, gives each graph a
# distribution. Sort the graphs by size. A graph's *similar* graphs are the 20 around it, and the
# rest are *different*. The shift is the relative difference
#
# $$\frac{\text{mean distance to the different graphs}}{\text{mean distance to the similar ones}} - 1 .$$
#
# There are two candidates for the distance:
#
# - **`wasserstein`** is the one in the paper's text:
#   $W_1 = \int_0^1 \lvert F^{-1}(t) - G^{-1}(t) \rvert \, dt$, the least work that moves one
#   distribution onto the other.
# - **`bin_heights`** is the one in its released code. It makes a histogram of each graph, and takes
#   $W_1$ between the two lists of bin *heights*. That forgets where the bins lie, and mostly counts
#   how many are occupied, which grows with $N$.
#
# To see what a distance reports when nothing shifts, we also compute a **null**: pool all graphs'
# values, and deal them out again at the same sizes.
#
# Our $W_1$ is exact. Here it is beside POT's general solver, for the eigenvalues of the smallest
# and the largest graph:

# %%
spectra = samples_by_size(data[0], "eigenvalue", min_nodes)
smallest, largest = (spectra.take(np.array([end])).values for end in (0, len(spectra) - 1))
{
    "dglsize": spectra.distances(np.array(0), np.array(len(spectra) - 1)).item(),
    "POT": float(ot.emd2([], [], abs(smallest[:, None] - largest))),
}

# %%
statistics = ["degree", "eigenvalue", "eigenvector", "eigenvector_2", "eigenvector_3"]
statistics += ["laplacian_eigenvalue", "laplacian_eigenvector"]
shifts, maps = measure_shifts(data, statistics, min_nodes, null_draws, seed)
output.save(spectral_shift=shifts, spectral_maps=maps)

# %% [markdown]
# ## Degrees and eigenvalues
#
# A blue band along the diagonal means that graphs resemble those of their own size. The paper
# finds none for degrees and a wide one for eigenvalues. Read each panel against the null on its
# right: only what the null lacks is a property of the graphs.

# %%
output.show("figure_1", "table_1")

# %% [markdown]
# ## The leading eigenvector
#
# The eigenvector of $T$'s largest eigenvalue is $U_1 \propto \sqrt{d + 1}$. We use this closed
# form, because a disconnected graph repeats that eigenvalue and a solver may return any basis. It
# also shows that $\sqrt N U_1$ is a function of the degrees, and can say no more than they do.

# %%
output.show("figure_4", "table_6")

# %% [markdown]
# ## Two claims that the paper states without numbers
#
# Section 5.2 reports "similar observations" for the normalized Laplacian
# $I - D^{-1/2} A D^{-1/2}$. Its eigenvalues lie in $[0, 2]$, and the counterpart of $U_1$ is
# proportional to $\sqrt d$.

# %%
output.show("figure_laplacian", "table_laplacian")

# %% [markdown]
# Appendix D says that the other eigenvectors show similar patterns. We take those of the second
# and third largest eigenvalues, with the sign that puts the longer tail on the positive side.

# %%
output.show("figure_next_eigenvectors", "table_next_eigenvectors")
