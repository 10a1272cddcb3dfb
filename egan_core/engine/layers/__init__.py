"""The candidate operations of Table 7, each written once on the primitives."""
