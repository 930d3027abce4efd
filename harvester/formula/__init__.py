"""The expression tree, the table of operations, and what can be done with a formula."""
