"""Pictures."""

from graphsum.viz.comparison import plot_comparison
from graphsum.viz.curves import plot_curves
from graphsum.viz.graphs import draw_graph
from graphsum.viz.saving import check_picture

__all__ = ["check_picture", "draw_graph", "plot_comparison", "plot_curves"]
