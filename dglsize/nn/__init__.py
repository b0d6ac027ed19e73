"""Backbones, readouts and the classifier. Each is called as `module(graph, features)`."""

from dglsize.nn.backbones import FAGCN, GAT, GCN, GIN, GNNML3, MLP
from dglsize.nn.classifier import Classifier
from dglsize.nn.readouts import MaxReadout, SIAReadout

__all__ = ["FAGCN", "GAT", "GCN", "GIN", "GNNML3", "MLP", "Classifier", "MaxReadout", "SIAReadout"]
