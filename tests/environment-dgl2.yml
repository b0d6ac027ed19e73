# The second stack that dglsize stays compatible with: `make test-dgl2`.
name: dglsize-dgl2
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.10
  - dgl=2.2.1
  - pytorch=2.3.1
  - torchdata<0.10
  - pip
