"""Predict for the graph that the model learnt from, or for new tables with the same columns."""

import argparse
from pathlib import Path

import torch

from egan_core.export.standalone.graphs import document, exported, from_tables
from egan_core.export.standalone.model import HEADLINE, MODELS, TASK, WEIGHTS, load, probabilities
from egan_core.export.standalone.spreadsheet import as_csv, table


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", type=Path, help="CSV files: the nodes, then the edges")
    parser.add_argument("--to", type=Path, help="a new CSV file; without it, standard output")
    parser.add_argument("--model", choices=MODELS, default=HEADLINE)
    parser.add_argument("--weights", type=Path, default=WEIGHTS, help="a folder from retrain.py")
    options = parser.parse_args()
    if len(options.tables) not in (0, 2):
        parser.error("Give two tables, the nodes and then the edges, or none.")
    try:
        names = document("names")
        data, ids = from_tables(*options.tables) if options.tables else (exported(), names["ids"])
        with torch.no_grad():
            networks = load(options.model, options.weights)
            logits = [network(data.x, data.edge_index, data.batch) for network in networks]
        found = table(ids, names["classes"], probabilities(logits).numpy(), TASK == "multilabel")
        with options.to.open("xb") if options.to else open(1, "wb", closefd=False) as file:
            file.write(as_csv(found))
    except (OSError, ValueError) as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
