"""From a trace to a dependency graph, and from the graph to replayed formulas."""
