"""Measures of the shape of a graph, for the graph report."""
