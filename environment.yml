# Python and PyTorch. Every other dependency is declared in pyproject.toml.
name: dglsize
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - pytorch=2.13
  - pip
  - pip:
      - -e .
