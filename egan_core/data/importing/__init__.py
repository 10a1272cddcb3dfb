"""People's own graphs: files and objects to tables, tables to a graph, a graph to a dataset."""
